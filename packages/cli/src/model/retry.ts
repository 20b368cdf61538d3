import type { Fault } from './errors/fault.js';

/** A longer timer fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** How often each cause is tried again, patience permitting. */
const RETRIES: Partial<Record<Fault['cause'], number>> = {
  transient: Infinity,
  'rate-limit': Infinity,
  empty: Infinity,
  'bad-call': 3,
};

export interface BackOff {
  firstDelayMs: number;
  maxDelayMs: number;
}

/** The waits between the attempts at one request. */
export class RetrySchedule {
  readonly #backOff: BackOff;
  readonly #patienceMs: number;
  readonly #causes: Fault['cause'][] = [];
  #deadline: number | undefined;

  constructor(backOff: BackOff, patienceMs: number) {
    this.#backOff = backOff;
    this.#patienceMs = patienceMs;
  }

  /** How many retries this cause has had. */
  count(cause: Fault['cause']): number {
    return this.#causes.filter((earlier) => earlier === cause).length;
  }

  /** The wait before the next attempt, or undefined to give up. */
  next({ cause, retryAfterMs = 0 }: Fault): number | undefined {
    // Patience runs from the first failure, so a long reply that is cut still gets its retries.
    const now = performance.now();
    this.#deadline ??= now + this.#patienceMs;
    const left = Math.min(this.#deadline - now, LONGEST_TIMER_MS);
    if (this.count(cause) >= (RETRIES[cause] ?? 0) || left <= retryAfterMs) return undefined;

    const { firstDelayMs, maxDelayMs } = this.#backOff;
    const doubled = Math.min(firstDelayMs * 2 ** this.#causes.length, maxDelayMs);
    // Jitter keeps agents that share a key from coming back together.
    const jittered = doubled * (1 - Math.random() / 5);
    this.#causes.push(cause);
    return Math.ceil(Math.min(Math.max(jittered, retryAfterMs), left));
  }
}
