import { countMessage, countOverhead } from '../count/request.js';
import { countTokens } from '../count/tokens.js';
import { Snapshot } from '../history/snapshot.js';
import type { Message, Tool } from '../messages.js';
import { reasoningOf } from './reasoning.js';

export type Tools = readonly Tool[] | undefined;

/** One way to measure a request, which is its overhead plus each of its messages. */
export interface Measure {
  message(message: Message): number;
  /** `system` is the first message, if it is a system or developer one. */
  overhead(tools: Tools, system: Message | undefined): number;
}

interface Count {
  snapshot: Snapshot;
  visible: number;
  reasoning: number;
}

/** Counts with the model's vocabulary, each message once. */
export class Meter implements Measure {
  #counts = new WeakMap<Message, Count>();
  #overhead = { key: '', tokens: 0 };

  /** `weight` is what the server counts for each token of reasoning that is sent back to it. */
  constructor(
    readonly model: string,
    readonly weight = 0,
  ) {}

  /** A meter with that weight, which knows what this one has counted. */
  weighing(weight: number): Meter {
    if (weight === this.weight) return this;
    const meter = new Meter(this.model, weight);
    meter.#counts = this.#counts;
    meter.#overhead = this.#overhead;
    return meter;
  }

  text(text: string): number {
    return countTokens(text, this.model);
  }

  message(message: Message): number {
    const { visible, reasoning } = this.#count(message);
    return visible + Math.round(this.weight * reasoning);
  }

  /** Reasoning alone, whatever its weight. */
  readonly reasoning: Measure = {
    message: (message) => this.#count(message).reasoning,
    overhead: () => 0,
  };

  #count(message: Message): Count {
    let count = this.#counts.get(message);
    if (!count?.snapshot.matches(message)) {
      count = {
        snapshot: new Snapshot(message),
        visible: countMessage(message, this.model, false),
        reasoning: reasoningOf(message, (text) => this.text(text)),
      };
      this.#counts.set(message, count);
    }
    return count;
  }

  overhead(tools: Tools, system: Message | undefined): number {
    const key = JSON.stringify([tools, tools && system]);
    if (key !== this.#overhead.key) {
      this.#overhead = { key, tokens: countOverhead({ model: this.model, tools, system }) };
    }
    return this.#overhead.tokens;
  }
}
