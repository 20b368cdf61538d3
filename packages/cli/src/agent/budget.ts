import type { Counters, RunReport } from '@longhaul/core';
import type { Timer } from '../base/clock.js';
import { parseDuration } from '../base/duration.js';
import { formatCost, plural } from '../base/format.js';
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

const limit = (what: string): Ending => ({ reason: 'limit', message: `Reached ${what}.` });

/** What a run has used and may use. Each run starts afresh, so a resume is not over at once. */
export class Budget {
  #run?: { began: number; counters: Counters; stop: (ending: Ending) => void; timer?: Timer };
  #restarts = 0;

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
      inputTokens: this.#spent('inputTokens'),
      cachedTokens: this.#spent('cachedTokens'),
      outputTokens: this.#spent('outputTokens'),
      cost: state.counters.cost === undefined ? undefined : this.#spent('cost'),
      durationMs: clock.now() - (this.#run?.began ?? 0),
    };
    this.#run?.timer?.cancel();
    this.#run = undefined;
    return spent;
  }

  progress(): { current: number; max: number } {
    return { current: this.#spent('steps') + 1, max: this.limits.max_steps };
  }

  /** Asked before each model call, so the last call may overshoot. */
  exceeded(): Ending | undefined {
    const { max_steps, token_budget = Infinity, max_cost = Infinity } = this.limits;
    if (this.#spent('steps') >= max_steps)
      return limit(`the limit of ${plural(max_steps, 'step')}`);
    if (this.#spent('inputTokens') + this.#spent('outputTokens') >= token_budget) {
      return limit(`the budget of ${plural(token_budget, 'token')}`);
    }
    if (this.#spent('cost') >= max_cost) return limit(`the cost limit of ${formatCost(max_cost)}`);
    return undefined;
  }

  /** Stops the run if it is past a limit. */
  enforce(): void {
    const ending = this.exceeded();
    if (ending) this.#run?.stop(ending);
  }

  /** False if there is no restart left, or nothing to pay for one with. */
  spendRestart(): boolean {
    return !this.exceeded() && this.#restarts++ < this.limits.restarts;
  }

  #spent(name: keyof Counters): number {
    const { counters } = this.session.state;
    return (counters[name] ?? 0) - ((this.#run?.counters ?? counters)[name] ?? 0);
  }
}
