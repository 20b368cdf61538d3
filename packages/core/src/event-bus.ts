import { Emitter, type Listener, type Unsubscribe } from './emitter.js';
import type { AgentEvent, EventDraft, EventType } from './events.js';

export interface EventBusOptions {
  now?: () => number;
  /** Hears of listeners that throw or reject. Without it, their failures are dropped. */
  onError?: (error: unknown, event: AgentEvent) => void;
}

/** Carries events to listeners, synchronously and in the same order for all of them. */
export class EventBus implements AsyncIterable<AgentEvent> {
  readonly #emitter: Emitter<AgentEvent>;
  readonly #now: () => number;

  constructor({ now = Date.now, onError }: EventBusOptions = {}) {
    this.#emitter = new Emitter(onError);
    this.#now = now;
  }

  /** Never throws, and never waits for an async listener. */
  publish(event: EventDraft): void {
    this.#emitter.emit({ ...event, timestamp: event.timestamp ?? this.#now() });
  }

  subscribe(listener: Listener<AgentEvent>): Unsubscribe;
  subscribe<T extends EventType>(type: T, listener: Listener<AgentEvent<T>>): Unsubscribe;
  subscribe(first: EventType | Listener<AgentEvent>, listener?: Listener<AgentEvent>): Unsubscribe {
    if (typeof first === 'function') return this.#emitter.subscribe(first);
    return this.#emitter.subscribe((event) => event.type === first && listener?.(event));
  }

  /** Yields every event from now on, and holds them for a slow reader until it leaves its loop. */
  [Symbol.asyncIterator](): AsyncIterableIterator<AgentEvent, undefined> {
    const unread: AgentEvent[] = [];
    const readers: ((result: IteratorResult<AgentEvent, undefined>) => void)[] = [];
    const finished = { done: true, value: undefined } as const;
    let open = true;

    const unsubscribe = this.subscribe((value) => {
      const reader = readers.shift();
      if (reader) reader({ done: false, value });
      else unread.push(value);
    });

    return {
      async next() {
        if (!open) return finished;
        const value = unread.shift();
        return value ? { done: false, value } : new Promise((resolve) => readers.push(resolve));
      },
      async return() {
        open = false;
        unsubscribe();
        for (const reader of readers.splice(0)) reader(finished);
        return finished;
      },
      [Symbol.asyncIterator]() {
        return this;
      },
    };
  }
}
