import { createHash, type Hash } from 'node:crypto';
import type { AssistantMessage, Message } from '../../base/messages.js';
import type { Fields } from '../../base/json.js';
import type { Dialect } from '../protocol.js';
import type { Remedy } from '../quirks.js';

export const VOID_REASONING: Remedy = {
  when: /invalid.{0,12}signature|signature.{0,30}(invalid|verif)|different conversation|cannot be modified|encrypted.content.*(verif|decrypt)|invalid_encrypted|not persisted|required following item|required .reasoning. item/is,
  add: ['new-era'],
  remove: 'unbound-reasoning',
  warning: 'The server refused the reasoning so far, so that was dropped. New reasoning is kept.',
};

/**
 * A request as far as it has been written. Signed reasoning is valid only after exactly what the
 * model saw when it reasoned, so each reply is sealed with a hash of that. Whatever edits the
 * prompt breaks the seals from there on, and replies made since then have seals that hold. Nothing
 * has to report its edits, and a resume has nothing to remember.
 */
export class Prefix {
  readonly #api: string;
  readonly #model: string;
  readonly #era: number;
  /** Hashed only once a seal is needed, which for most servers is never. */
  readonly #unhashed: unknown[];
  #hash: Hash | undefined;

  constructor(api: string, { model, quirks }: Dialect, messages: readonly Message[]) {
    const eras = messages.map((message) => ('native' in message && message.native?.era) || 0);
    this.#api = api;
    this.#model = model;
    this.#era = eras.reduce((a, b) => Math.max(a, b), 0) + Number(quirks.has('new-era'));
    this.#unhashed = [this.#era];
  }

  /** Takes the next part of the request, as it is sent but for cache markers, and returns it. */
  add<Part>(part: Part): Part {
    this.#unhashed.push(part);
    return part;
  }

  /** The blocks of the next message if this model wrote it, and whether they are still valid. */
  nativeOf(message: AssistantMessage): { blocks: Fields[]; isValid: boolean } {
    const { api, model, era = 0, seal, blocks = [] } = message.native ?? {};
    const isOwn = api === this.#api && model === this.#model && era === this.#era;
    return isOwn
      ? { blocks, isValid: seal === this.#sealOf(message) }
      : { blocks: [], isValid: false };
  }

  seal(message: AssistantMessage, blocks?: Fields[]): AssistantMessage {
    if (!blocks && this.#era === 0) return message;
    const native = { api: this.#api, model: this.#model, seal: this.#sealOf(message) };
    const era = this.#era > 0 && { era: this.#era };
    return { ...message, native: { ...native, ...era, blocks: blocks ?? [] } };
  }

  #sealOf({ content, tool_calls: calls }: AssistantMessage): string {
    const hash = (this.#hash ??= createHash('sha256'));
    for (const part of this.#unhashed.splice(0)) hash.update(JSON.stringify(part));
    const reply = JSON.stringify([content, calls?.map((call) => call.function)]);
    return hash.copy().update(reply).digest('hex').slice(0, 24);
  }
}
