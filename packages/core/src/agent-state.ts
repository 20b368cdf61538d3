import type { Listener, Unsubscribe } from './emitter.js';
import type { EventBus } from './event-bus.js';
import { ReactiveState, type StateChange } from './reactive-state.js';
import { INITIAL, reduce, type AgentSnapshot } from './snapshot.js';

/** What an agent is doing now, derived from its events alone: a replayed log gives the same. */
export class AgentState {
  readonly #state: ReactiveState<AgentSnapshot>;
  /** Stops following the bus. */
  readonly dispose: Unsubscribe;

  constructor(bus: EventBus) {
    this.#state = new ReactiveState('agent', INITIAL, { bus });
    this.dispose = bus.subscribe((event) => this.#state.update((state) => reduce(state, event)));
  }

  get(): AgentSnapshot {
    return this.#state.get();
  }

  subscribe(listener: Listener<StateChange<AgentSnapshot>>): Unsubscribe {
    return this.#state.subscribe(listener);
  }
}
