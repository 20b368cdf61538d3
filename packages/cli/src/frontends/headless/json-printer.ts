import type { AgentEvent } from '@longhaul/core';
import { printable } from '../../base/printable.js';
import { print, safeJson } from '../streams.js';

/** One event a line on stdout. Nothing follows `run.completed`. */
export function jsonPrinter(): (event: AgentEvent) => void {
  let ended = false;
  return (event) => {
    if (!ended && event.type !== 'state.changed') print(safeJson(event));
    // Such as that the `on_end` hook has failed.
    if (ended && event.type === 'notice.raised')
      process.stderr.write(`${printable(event.message)}\n`);
    ended ||= event.type === 'run.completed';
  };
}
