import { imagesOf, type Message } from '../base/messages.js';
import type { Span } from './lines.js';

/** A message whose record has fewer bytes is cheaper to keep than to look up. */
const SMALL_RECORD = 1024;
/** Bytes of records in one generation of the cache: a prompt of a million tokens fits. */
const GENERATION = 5_000_000;
const USUAL_IMAGE = 250_000;
/** Read by every pass over a history, and short. */
const KEPT = ['role', 'tool_call_id', 'source'];

type Fields = Record<string, unknown>;

const bytesOf = ({ content }: Message, { start, end }: Span) =>
  end - start + USUAL_IMAGE * imagesOf(content).length;

/**
 * Keeps long messages in the log, and only those in use in memory, so that a session of any length
 * takes the same room. A shelved message looks like any other. All are frozen, which tells the
 * compactor that it need not read them again to know that they are unchanged.
 */
export class Shelf {
  #young = new Map<Span, Message>();
  #old = new Map<Span, Message>();
  #youngBytes = 0;

  constructor(private readonly read: (span: Span) => Message) {}

  put(message: Message, span: Span): Message {
    if (bytesOf(message, span) < SMALL_RECORD) return Object.freeze(message);
    this.#remember(span, message);
    return new Shelved(message, () => this.#get(span)) as unknown as Message;
  }

  #get(span: Span): Message {
    return this.#young.get(span) ?? this.#remember(span, this.#old.get(span) ?? this.read(span));
  }

  #remember(span: Span, message: Message): Message {
    const bytes = bytesOf(message, span);
    if ((this.#youngBytes += bytes) > GENERATION) {
      this.#old = this.#young;
      this.#young = new Map();
      this.#youngBytes = bytes;
    }
    this.#young.set(span, message);
    return message;
  }
}

class Shelved {
  /** One for each field's name, so that V8 gives all such messages a few shapes. */
  static readonly #getters = new Map<string, PropertyDescriptor>();
  readonly #load: () => Message;

  constructor(message: Message, load: () => Message) {
    this.#load = load;
    for (const [key, value] of Object.entries(message)) {
      const getter = Shelved.#getters.get(key) ?? Shelved.#getterOf(key);
      Shelved.#getters.set(key, getter);
      Object.defineProperty(this, key, KEPT.includes(key) ? { value, enumerable: true } : getter);
    }
    Object.freeze(this);
  }

  static #getterOf(key: string): PropertyDescriptor {
    function get(this: Shelved) {
      return (this.#load() as Fields)[key];
    }
    return { get, enumerable: true };
  }
}
