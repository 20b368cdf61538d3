import type { Fault } from './errors/fault.js';

const UNPROVEN_PATIENCE_MS = 20_000;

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
  #unproven: boolean;
  readonly #causes: Fault['cause'][] = [];

  constructor(backOff: BackOff, patienceMs: number, unproven = false) {
    this.#backOff = backOff;
    this.#patienceMs = patienceMs;
    this.#unproven = unproven;
  }

  /** How many retries this cause has had. */
  count(cause: Fault['cause']): number {
    return this.#causes.filter((earlier) => earlier === cause).length;
  }

  /** The wait before the next attempt, or undefined to give up. `spentMs` of patience are gone. */
  next({ cause, status, retryAfterMs = 0 }: Fault, spentMs = 0): number | undefined {
    // A server that says it is busy, or still loading its model, is at the right address.
    if (cause === 'rate-limit' || status === 503 || retryAfterMs > 0) this.#unproven = false;
    const patienceMs = Math.min(this.#patienceMs, this.#unproven ? UNPROVEN_PATIENCE_MS : Infinity);
    const left = patienceMs - spentMs;
    if (this.count(cause) >= (RETRIES[cause] ?? 0) || left <= retryAfterMs) return undefined;

    const { firstDelayMs, maxDelayMs } = this.#backOff;
    const doubled = Math.min(firstDelayMs * 2 ** this.#causes.length, maxDelayMs);
    // Jitter keeps agents that share a key from coming back together.
    const jittered = doubled * (1 - Math.random() / 5);
    this.#causes.push(cause);
    return Math.ceil(Math.min(Math.max(jittered, retryAfterMs), left));
  }
}
