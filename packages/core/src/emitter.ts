export type Listener<T> = (value: T) => unknown;
export type Unsubscribe = () => void;

/**
 * Delivers values to listeners in one order for all. A value emitted during a delivery waits its
 * turn, and a listener's failure goes to `onError` instead of to whoever emitted.
 */
export class Emitter<T> {
  // Wrapped, so that one function subscribed twice is two subscriptions.
  readonly #subscriptions = new Set<{ listener: Listener<T> }>();
  readonly #pending: T[] = [];
  readonly #onError: (error: unknown, value: T) => void;

  constructor(onError: (error: unknown, value: T) => void = () => {}) {
    this.#onError = onError;
  }

  subscribe(listener: Listener<T>): Unsubscribe {
    const subscription = { listener };
    this.#subscriptions.add(subscription);
    return () => void this.#subscriptions.delete(subscription);
  }

  emit(value: T): void {
    if (this.#pending.push(value) > 1) return;
    for (const next of this.#pending) {
      for (const subscription of [...this.#subscriptions]) {
        if (this.#subscriptions.has(subscription)) this.#call(subscription.listener, next);
      }
    }
    this.#pending.length = 0;
  }

  #call(listener: Listener<T>, value: T): void {
    try {
      const result = listener(value);
      if (isThenable(result)) result.then(undefined, (error) => this.#report(error, value));
    } catch (error) {
      this.#report(error, value);
    }
  }

  #report(error: unknown, value: T): void {
    try {
      this.#onError(error, value);
    } catch {
      // There is nobody left to tell, and the delivery must go on.
    }
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}
