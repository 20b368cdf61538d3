import type { History } from '../history/steps.js';
import { fullTextOf } from '../history/text.js';
import type { Message } from '../messages.js';

/**
 * The whole text of a message, with its calls; undefined if there is no such message. `id` is an
 * index into the history, as stubs, summaries and `searchHistory` give it, or the id of a tool call.
 */
export function recall(history: readonly Message[], id: number | string): string | undefined {
  const message = history[indexOf(history, id)];
  return message && fullTextOf(message);
}

export function indexOf(history: History, id: number | string): number {
  if (typeof id === 'number') return id;
  const digits = /^\s*#?(\d+)\s*$/.exec(id)?.[1];
  if (digits && Number(digits) < history.length) return Number(digits);
  return history.findLastIndex((message) => message.role === 'tool' && message.tool_call_id === id);
}
