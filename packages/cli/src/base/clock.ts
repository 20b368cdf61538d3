/** The longest stretch that a timer trusts: of a longer silence, the rest was sleep. */
const TICK_MS = 200;

export interface Timer {
  /** Milliseconds still to go. */
  readonly left: number;
  cancel(): void;
}

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Calls `onDue` after `ms` of waking time. Until then, it keeps the process alive. */
  timer(ms: number, onDue?: () => void): Timer;
}

/**
 * Its timers stand still while the process does. After a laptop's sleep a plain timer fires before
 * anything is read, and would call a finished command late or a whole reply idle.
 */
export const systemClock: Clock = {
  now: Date.now,
  timer(ms, onDue) {
    let [left, since] = [ms, performance.now()];
    const remaining = () => Math.max(0, left - Math.min(performance.now() - since, 1.25 * TICK_MS));
    const wait = () => setTimeout(tick, Math.min(left, TICK_MS));
    function tick() {
      [left, since] = [remaining(), performance.now()];
      if (left > 0) pending = wait();
      else onDue?.();
    }
    let pending = wait();
    return {
      get left() {
        return remaining();
      },
      cancel: () => clearTimeout(pending),
    };
  },
};

/** Resolves after `ms`, or as soon as the signal aborts. */
export function sleep(clock: Clock, ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = clock.timer(ms, wake);
    function wake() {
      timer.cancel();
      signal.removeEventListener('abort', wake);
      resolve();
    }
    if (signal.aborted) wake();
    else signal.addEventListener('abort', wake);
  });
}
