import type { AgentEvent } from '@longhaul/core';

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
  own: boolean;
  end?: AgentEvent<'tool.completed' | 'tool.failed'>;
}

/** The events that are drawn as they are. */
export type Note = AgentEvent<
  | 'message.added'
  | 'context.compacted'
  | 'loop.detected'
  | 'request.retried'
  | 'session.restarted'
  | 'notice.raised'
  | 'error.occurred'
  | 'run.completed'
>;

/** One item of the log. An entry never changes: another takes its place, so rows can be cached. */
export type Entry = Readonly<Reply | Call | Note>;

export const isRunning = (entry?: Entry): boolean => entry?.type === 'call' && !entry.end;
