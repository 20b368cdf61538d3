import { ReactiveState, type StateOptions } from './reactive-state.js';

/** States by name, sharing one bus and clock. `Values` maps each name to the type of its value. */
export class StateRegistry<Values extends object = Record<string, unknown>> {
  readonly #states = new Map<keyof Values & string, unknown>();
  readonly #options: StateOptions;

  constructor(options: StateOptions = {}) {
    this.#options = options;
  }

  create<K extends keyof Values & string>(name: K, initial: Values[K]): ReactiveState<Values[K]> {
    if (this.#states.has(name)) throw new Error(`There is already a state named "${name}".`);
    const state = new ReactiveState(name, initial, this.#options);
    this.#states.set(name, state);
    return state;
  }

  get<K extends keyof Values & string>(name: K): ReactiveState<Values[K]> | undefined {
    return this.#states.get(name) as ReactiveState<Values[K]> | undefined;
  }

  names(): (keyof Values & string)[] {
    return [...this.#states.keys()];
  }
}
