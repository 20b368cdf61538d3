import { digestOf } from './digest.js';
import { at, systemLength, type History } from './steps.js';
import { fullTextOf } from './text.js';

/** A frozen message is not read again or held on to, so its getters may keep its text on a disk. */
const FROZEN = Symbol();

/** A digest of a history's first `length` messages, without the words of the system prompt. */
export interface Fingerprint {
  length: number;
  digest: string;
}

/** Recognises the history that a plan was made for, as long as it has only grown. */
export class Anchor {
  /** The span when it last matched: the same messages with the same contents need no second digest. */
  #messages: History = [];
  #contents: unknown[] = [];

  constructor(readonly fingerprint: Fingerprint = { length: 0, digest: '' }) {}

  matches(history: History): boolean {
    const { length, digest } = this.fingerprint;
    if (length === 0) return true;
    if (history.length < length) return false;
    if (this.#hasSeen(history)) return true;
    if (chain('', history, 0, length) !== digest) return false;
    this.#see(history);
    return true;
  }

  /** An anchor that covers at least `length` messages of a history that this one matches. */
  extend(history: History, length: number): Anchor {
    const from = this.fingerprint;
    if (length <= from.length) return this;
    const anchor = new Anchor({ length, digest: chain(from.digest, history, from.length, length) });
    anchor.#see(history);
    return anchor;
  }

  #see(history: History): void {
    this.#messages = history.slice(systemLength(history), this.fingerprint.length);
    this.#contents = this.#messages.map((it) => (Object.isFrozen(it) ? FROZEN : it.content));
  }

  #hasSeen(history: History): boolean {
    const start = systemLength(history);
    const [messages, contents] = [this.#messages, this.#contents];
    for (let i = 0; i < messages.length; i++) {
      const message = history[start + i];
      if (message !== messages[i] || (contents[i] !== FROZEN && message?.content !== contents[i]))
        return false;
    }
    return start + messages.length === this.fingerprint.length;
  }
}

/** Each link depends on the one before, so a digest can be extended without reading its past. */
export function chain(digest: string, history: History, from: number, to: number): string {
  for (let i = Math.max(from, systemLength(history)); i < to; i++) {
    const message = at(history, i);
    digest = digestOf(`${digest} ${i} ${message.role} ${fullTextOf(message)}`);
  }
  return digest;
}
