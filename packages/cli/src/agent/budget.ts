import type { Counters, RunReport } from '@longhaul/core';
import type { Timer } from '../base/clock.js';
import { parseDuration } from '../base/duration.js';
import { formatCost, formatDuration, plural } from '../base/format.js';
import type { Session } from '../session/session.js';
import type { Ending } from './ending.js';

/** Named as in the config. */
interface Limits {
  max_steps: number;
  restarts: number;
  token_budget?: number;
  max_cost?: number;
  max_time?: string;
}

/** One limit, and how much of it is used. */
export interface Allowance {
  used: number;
  limit: number;
  /** Each task of a list has it anew. */
  isPerTask?: boolean;
  /** Puts an amount of it into words. */
  words(amount: number): string;
}

const limit = (what: string): Ending => ({ reason: 'limit', message: `Reached ${what}.` });

/** What a run has used and may use. Each run starts afresh, so a resume is not over at once. */
export class Budget {
  #run?: { began: number; counters: Counters; stop: (ending: Ending) => void; timer?: Timer };
  #restarts = 0;
  /** The run's steps that belong to earlier tasks. */
  #earlierSteps = 0;

  constructor(
    private readonly session: Session,
    private readonly limits: Limits,
  ) {}

  /** `stop` is for a limit that is reached in the middle of a tool, a wait or a compaction. */
  begin(stop: (ending: Ending) => void): void {
    const { clock, state } = this.session;
    const { max_time } = this.limits;
    const outOfTime = () => stop(limit(`the time limit of ${max_time}`));
    const timer = max_time ? clock.timer(parseDuration(max_time), outOfTime) : undefined;
    this.#run = { began: clock.now(), counters: state.counters, stop, timer };
    this.renewSteps();
  }

  /** Steps and restarts count for each task; the other limits are for the whole run. */
  renewSteps(): void {
    this.#earlierSteps = this.#spent('steps');
    this.#restarts = 0;
  }

  /** What the run used. */
  end(): Omit<RunReport, 'filesChanged'> {
    const { clock, state } = this.session;
    const spent = {
      steps: this.#spent('steps'),
      toolCalls: this.#spent('toolCalls'),
      compactions: this.#spent('compactions'),
      loops: this.#spent('loops'),
      denied: this.#spent('denied'),
      inputTokens: this.#spent('inputTokens'),
      cachedTokens: this.#spent('cachedTokens'),
      outputTokens: this.#spent('outputTokens'),
      cost: state.counters.cost === undefined ? undefined : this.#spent('cost'),
      durationMs: clock.now() - (this.#run?.began ?? 0),
    };
    this.#run?.timer?.cancel();
    this.#run = undefined;
    this.renewSteps();
    return spent;
  }

  progress(): { current: number; max: number } {
    return { current: this.#steps + 1, max: this.limits.max_steps };
  }

  allowances(): Allowance[] {
    const { max_steps, token_budget, max_cost, max_time } = this.limits;
    const time = max_time === undefined ? undefined : parseDuration(max_time);
    const timeUsed = time && time - (this.#run?.timer?.left ?? time);
    return [
      {
        used: this.#steps,
        limit: max_steps,
        isPerTask: true,
        words: (n: number) => plural(n, 'step'),
      },
      { used: timeUsed, limit: time, words: formatDuration },
      { used: this.#tokens, limit: token_budget, words: (n: number) => plural(n, 'token') },
      { used: this.#spent('cost'), limit: max_cost, words: formatCost },
    ].filter((allowance): allowance is Allowance => allowance.limit !== undefined);
  }

  /** Asked before each model call, so the last call may overshoot. */
  exceeded(): Ending | undefined {
    const { max_steps, token_budget = Infinity, max_cost = Infinity } = this.limits;
    if (this.#tokens >= token_budget)
      return limit(`the budget of ${plural(token_budget, 'token')}`);
    if (this.#spent('cost') >= max_cost) return limit(`the cost limit of ${formatCost(max_cost)}`);
    if (this.#steps < max_steps) return undefined;
    return { ...limit(`the limit of ${plural(max_steps, 'step')}`), outOfSteps: true };
  }

  /** Stops the run if it has nothing left to pay a model with. */
  enforce(): void {
    const ending = this.exceeded();
    if (ending && !ending.outOfSteps) this.#run?.stop(ending);
  }

  /** False if there is no restart left, or nothing to pay for one with. */
  spendRestart(): boolean {
    return !this.exceeded() && this.#restarts++ < this.limits.restarts;
  }

  get #steps(): number {
    return this.#spent('steps') - this.#earlierSteps;
  }

  get #tokens(): number {
    return this.#spent('inputTokens') + this.#spent('outputTokens');
  }

  #spent(name: keyof Counters): number {
    const { counters } = this.session.state;
    return (counters[name] ?? 0) - ((this.#run?.counters ?? counters)[name] ?? 0);
  }
}
