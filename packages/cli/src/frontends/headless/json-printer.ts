import type { AgentEvent } from '@longhaul/core';
import { print, safeJson } from '../streams.js';

/** One event a line on stdout. Nothing follows `run.completed`. */
export function jsonPrinter(): (event: AgentEvent) => void {
  let ended = false;
  return (event) => {
    if (!ended && event.type !== 'state.changed') print(safeJson(event));
    ended ||= event.type === 'run.completed';
  };
}
