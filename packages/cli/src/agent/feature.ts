import type { AgentCommand, AgentEvent, RunReport } from '@longhaul/core';
import type { Tool } from '../tools/tool.js';

/** Work that the user asks for by a command. It is done between two steps, or at once if idle. */
export type CommandHandlers = {
  [Command in AgentCommand as Command['type']]?: (
    command: Command,
    signal: AbortSignal,
  ) => Promise<unknown>;
};

/** What a feature makes of the model's having stopped. */
export type StopVerdict =
  /** Why the work is known to be done. */
  | { passed: string }
  /** What the model is told. It has moved on when `standing` differs from the time before. */
  | { objection: string; standing: string };

/** All that the loop knows of a feature. Features are asked in the order of their list. */
export interface Feature {
  tools?: Tool[];
  commands?: CommandHandlers;
  /** A message from the user has entered the history. */
  onTurn?(): void;
  /** Hears each event of the session, as it happens. */
  onEvent?(event: AgentEvent): void;
  /** A call has been permitted, and runs once this resolves. */
  beforeCall?(tool: Tool): Promise<void>;
  /** The model has replied without a call. */
  onStop?(signal: AbortSignal): Promise<StopVerdict | undefined>;
  /** Stands for the work as it is now: two answers differ if it has changed in between. */
  progress?(): Promise<string>;
  /** Its share of the report, asked for once at the end of each run. */
  report?(): Promise<Partial<RunReport>>;
  close?(): Promise<void>;
}
