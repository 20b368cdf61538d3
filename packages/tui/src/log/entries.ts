import type { AgentEvent, PlanItem } from '@longhaul/core';
import { plural } from '../text/format.js';
import { muted, type Line } from '../text/line.js';

export interface Reply {
  type: 'reply';
  channel: 'text' | 'reasoning';
  text: string;
}

export interface Call {
  type: 'call';
  start: AgentEvent<'tool.started'>;
  /** The end of what a running call has printed. */
  live: string;
  /** True while a question about it is open. */
  asking: boolean;
  /** True for the user's own `!command`, whose output is the point of it. */
  byUser: boolean;
  /** The plan that this call set. */
  plan?: readonly PlanItem[];
  end?: AgentEvent<'tool.completed' | 'tool.failed'>;
}

/** A call whose arguments are still coming. Only both ends of them are kept. */
export interface ArrivingCall {
  type: 'arriving';
  tool: string;
  head: string;
  tail: string;
  length: number;
}

/** The end of a background process, with the command that its start named. */
export type ProcessEnd = AgentEvent<'process.ended'> & { command: string };

/** The start of a task, with the message that set it to the model. */
export type TaskStart = AgentEvent<'task.started'> & { briefing?: string };

/** The events that are drawn as they are. */
export type EventEntry =
  | ProcessEnd
  | TaskStart
  | AgentEvent<
      | 'message.added'
      | 'context.compacted'
      | 'loop.detected'
      | 'task.completed'
      | 'check.completed'
      | 'files.protected'
      | 'request.retried'
      | 'session.restarted'
      | 'notice.raised'
      | 'error.occurred'
      | 'run.completed'
    >;

/** One item of the log. An entry never changes: another takes its place, so rows can be cached. */
export type Entry = Readonly<Reply | ArrivingCall | Call | EventEntry>;

export const isRunning = (entry?: Entry): boolean =>
  entry?.type === 'arriving' || (entry?.type === 'call' && !entry.end);

export interface EntryLayout {
  width: number;
  expanded: boolean;
  now: number;
}

/** The first `limit` items as rows, or all when expanded. It never folds a single item away. */
export function foldedRows<T>(
  items: readonly T[],
  limit: number,
  expanded: boolean,
  draw: (items: readonly T[]) => readonly Line[],
): readonly Line[] {
  if (expanded || items.length <= limit + 1) return draw(items);
  return [
    ...draw(items.slice(0, limit)),
    [muted(`… ${plural(items.length - limit, 'more line')} (^O)`)],
  ];
}
