import { countMessage, countOverhead } from '../count/request.js';
import { countTokens } from '../count/tokens.js';
import { Snapshot } from '../history/snapshot.js';
import type { Message, Tool } from '../messages.js';

export type Tools = readonly Tool[] | undefined;

/** One way to measure a request, which is its overhead plus each of its messages. */
export interface Measure {
  message(message: Message): number;
  /** `system` is the first message, if it is a system or developer one. */
  overhead(tools: Tools, system: Message | undefined): number;
}

/** Counts with the model's vocabulary, each message once. */
export class Meter implements Measure {
  readonly #messages = new WeakMap<Message, { snapshot: Snapshot; tokens: number }>();
  #overhead = { key: '', tokens: 0 };

  constructor(readonly model: string) {}

  text(text: string): number {
    return countTokens(text, this.model);
  }

  message(message: Message): number {
    const known = this.#messages.get(message);
    if (known?.snapshot.matches(message)) return known.tokens;
    const tokens = countMessage(message, this.model);
    this.#messages.set(message, { snapshot: new Snapshot(message), tokens });
    return tokens;
  }

  overhead(tools: Tools, system: Message | undefined): number {
    const key = JSON.stringify([tools, tools && system]);
    if (key !== this.#overhead.key) {
      this.#overhead = { key, tokens: countOverhead({ model: this.model, tools, system }) };
    }
    return this.#overhead.tokens;
  }
}
