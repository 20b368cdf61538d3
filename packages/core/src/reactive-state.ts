import { isDeepStrictEqual } from 'node:util';
import { Emitter, type Listener, type Unsubscribe } from './emitter.js';
import type { EventBus } from './event-bus.js';

export interface StateChange<T> {
  name: string;
  oldValue: T;
  newValue: T;
  timestamp: number;
}

export interface StateOptions {
  /** Also hears of each change, as `state.changed`. */
  bus?: EventBus;
  now?: () => number;
  /** Hears of listeners that throw or reject. Without it, their failures are dropped. */
  onError?: (error: unknown) => void;
}

/** A named value that tells of its changes. Replace the value; never mutate it. */
export class ReactiveState<T> {
  readonly name: string;
  readonly #changes: Emitter<StateChange<T>>;
  readonly #now: () => number;
  #value: T;

  constructor(name: string, initial: T, { bus, now = Date.now, onError }: StateOptions = {}) {
    this.name = name;
    this.#value = initial;
    this.#now = now;
    this.#changes = new Emitter(onError);
    if (bus) this.subscribe((change) => bus.publish({ type: 'state.changed', ...change }));
  }

  get(): T {
    return this.#value;
  }

  /** A deeply equal value is no change. */
  set(newValue: T): void {
    const oldValue = this.#value;
    if (isDeepStrictEqual(oldValue, newValue)) return;
    this.#value = newValue;
    this.#changes.emit({ name: this.name, oldValue, newValue, timestamp: this.#now() });
  }

  update(change: (value: T) => T): void {
    this.set(change(this.#value));
  }

  subscribe(listener: Listener<StateChange<T>>): Unsubscribe {
    return this.#changes.subscribe(listener);
  }
}
