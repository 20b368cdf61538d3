import type { Message } from '../messages.js';
import { inputOf } from './text.js';

/** What a message held when it was read, so that work done on it can be reused safely. */
export class Snapshot {
  readonly #message: Message;
  readonly #values: unknown[];

  constructor(message: Message) {
    this.#message = message;
    this.#values = valuesOf(message);
  }

  /** True for the same message or an equal copy; false once it was edited in place. */
  matches(message: Message | undefined): boolean {
    const own = this.#message;
    return isSameList(valuesOf(own), this.#values) && isEqual(message, own);
  }
}

type Results = Record<string, { inputs: unknown[]; result: unknown } | undefined>;

/** The latest results of costly work on each message, as compactions come back to the same ones. */
export class Memo {
  #recent = new WeakMap<Message, Results>();
  #older = new WeakMap<Message, Results>();

  /** `topic` names the `work`, which must depend on nothing but the message and `args`. */
  of<Result>(topic: string, message: Message, args: unknown[], work: () => Result): Result {
    const inputs = valuesOf(message);
    inputs.push(...args);
    let results = this.#recent.get(message);
    if (!results) this.#recent.set(message, (results = {}));
    let entry = results[topic] ?? this.#older.get(message)?.[topic];
    if (!entry || !isSameList(entry.inputs, inputs)) entry = { inputs, result: work() };
    results[topic] = entry;
    return entry.result as Result;
  }

  /** Forgets what nobody has asked for since the last sweep. */
  sweep(): void {
    [this.#older, this.#recent] = [this.#recent, new WeakMap()];
  }
}

/** The message's fields, and the bulk of each of its parts and calls; of a frozen one, nothing. */
function valuesOf(message: Message): unknown[] {
  if (Object.isFrozen(message)) return [];
  const { content, tool_calls: calls } = message;
  const values: unknown[] = Object.values(message);
  if (typeof content !== 'string') {
    for (const part of content ?? []) values.push(part, part.text ?? part.image_url?.url);
  }
  for (const call of calls ?? []) values.push(call.id, inputOf(call));
  return values;
}

const isSameList = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((value, index) => value === b[index]);

/** Compares arrays and plain objects by their fields, and anything else by identity. */
export function isEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!isData(a) || !isData(b)) return false;
  const keys = Reflect.ownKeys(a);
  return (
    keys.length === Reflect.ownKeys(b).length &&
    keys.every((key) => key in b && isEqual(a[key], b[key]))
  );
}

const isData = (value: unknown): value is Record<PropertyKey, unknown> =>
  Array.isArray(value) || Object.prototype.toString.call(value) === '[object Object]';
