import type { Counters } from '@longhaul/core';
import { formatCost, plural } from '../base/format.js';
import type { Ending } from './ending.js';
import type { Parts } from './parts.js';

const limit = (what: string): Ending => ({ reason: 'limit', message: `Reached ${what}.` });

export const outOfTime = (maxTime: string) => limit(`the time limit of ${maxTime}`);

/** What one run has used and may use. Each run starts afresh, so a resume is not over at once. */
export class Budget {
  readonly #parts: Parts;
  readonly #start: Counters;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#start = parts.session.state.counters;
  }

  spent() {
    const { counters } = this.#parts.session.state;
    const since = (name: keyof Counters) => (counters[name] ?? 0) - (this.#start[name] ?? 0);
    return {
      steps: since('steps'),
      toolCalls: since('toolCalls'),
      compactions: since('compactions'),
      loops: since('loops'),
      inputTokens: since('inputTokens'),
      cachedTokens: since('cachedTokens'),
      outputTokens: since('outputTokens'),
      cost: counters.cost === undefined ? undefined : since('cost'),
    };
  }

  /** Asked before each model call, so the last call may overshoot. */
  exceeded(): Ending | undefined {
    const { max_steps, token_budget = Infinity, max_cost = Infinity } = this.#parts.behavior;
    const { steps, inputTokens, outputTokens, cost = 0 } = this.spent();
    if (steps >= max_steps) return limit(`the limit of ${plural(max_steps, 'step')}`);
    if (inputTokens + outputTokens >= token_budget) {
      return limit(`the budget of ${plural(token_budget, 'token')}`);
    }
    return cost >= max_cost ? limit(`the cost limit of ${formatCost(max_cost)}`) : undefined;
  }
}
