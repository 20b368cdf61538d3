import { createHash } from 'node:crypto';
import type { Message } from '../messages.js';
import { at, systemLength, type History } from './steps.js';
import { fullTextOf } from './text.js';

/** A digest of a history's first `length` messages, without the words of the system prompt. */
export interface Fingerprint {
  length: number;
  digest: string;
}

/** Recognises the history that a plan was made for, as long as it has only grown. */
export class Anchor {
  /** The two ends of the span when it last matched: the same objects need no second digest. */
  #ends: [Message | undefined, Message | undefined] | undefined;

  constructor(readonly fingerprint: Fingerprint = { length: 0, digest: '' }) {}

  matches(history: History): boolean {
    const { length, digest } = this.fingerprint;
    if (length === 0) return true;
    if (history.length < length) return false;
    const [first, last] = endsOf(history, length);
    if (this.#ends && this.#ends[0] === first && this.#ends[1] === last) return true;
    if (chain('', history, 0, length) !== digest) return false;
    this.#ends = [first, last];
    return true;
  }

  /** An anchor that covers at least `length` messages of a history that this one matches. */
  extend(history: History, length: number): Anchor {
    const from = this.fingerprint;
    if (length <= from.length) return this;
    const anchor = new Anchor({ length, digest: chain(from.digest, history, from.length, length) });
    anchor.#ends = endsOf(history, length);
    return anchor;
  }
}

function endsOf(history: History, length: number): [Message | undefined, Message | undefined] {
  return [history[systemLength(history)], history[length - 1]];
}

/** Each link depends on the one before, so a digest can be extended without reading its past. */
function chain(digest: string, history: History, from: number, to: number): string {
  for (let i = Math.max(from, systemLength(history)); i < to; i++) {
    const message = at(history, i);
    digest = createHash('sha256')
      .update(`${digest} ${i} ${message.role} `)
      .update(fullTextOf(message))
      .digest('base64url')
      .slice(0, 22);
  }
  return digest;
}
