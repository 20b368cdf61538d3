import type { EventBus } from '@longhaul/core';
import { print, safeJson } from '../streams.js';

/** One event a line on stdout. Nothing follows `run.completed`. */
export function printJson(bus: EventBus): void {
  const unsubscribe = bus.subscribe((event) => {
    if (event.type !== 'state.changed') print(safeJson(event));
    if (event.type === 'run.completed') unsubscribe();
  });
}
