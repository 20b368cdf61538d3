import type { AgentCommand, AgentEvent, MessageSource, RunReport } from '@longhaul/core';
import type { Tool, ToolOutcome } from '../tools/tool.js';
import type { Ending } from './ending.js';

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

/** What a feature may do to the run that is under way. */
export interface RunHandle {
  signal: AbortSignal;
  /** Begins new work: with an empty context, and with all its steps and restarts. */
  startAfresh(): void;
}

export interface FinishedCall {
  tool: Tool;
  args: unknown;
  outcome: ToolOutcome;
}

/** All that the loop knows of a feature. Features are asked in the order of their list. */
export interface Feature {
  tools?: Tool[];
  commands?: CommandHandlers;
  /** Paths outside the working folder that may be read unasked. */
  readable?: string[];
  /** Its part of the system prompt. */
  prompt?(): string | undefined;
  /** Comes before each step and each verdict, and before any message is delivered. */
  beforeRound?(run: RunHandle): Promise<Ending | undefined>;
  /** A message from the user has entered the history. What this records follows it there. */
  afterMessage?(
    message: { text: string; source: MessageSource },
    signal: AbortSignal,
  ): Promise<void>;
  /** Hears each event of the session, as it happens. */
  onEvent?(event: AgentEvent): void;
  /** A call has been permitted, and runs once this resolves. */
  beforeCall?(tool: Tool, signal: AbortSignal): Promise<void>;
  /** A call has run. What this gives is added to its result. */
  afterCall?(call: FinishedCall, signal: AbortSignal): Promise<string | undefined>;
  /** The model has replied without a call. */
  onStop?(signal: AbortSignal): Promise<StopVerdict | undefined>;
  /** The loop is about to end of its own accord. This gives the ending that stands, or none. */
  onEnding?(ending: Ending): Promise<Ending | undefined>;
  /** Stands for the work as it is now: two answers differ if it has changed in between. */
  progress?(): Promise<string>;
  /** Its share of the report, asked for once at the end of each run. */
  report?(): Promise<Partial<RunReport>>;
  close?(): Promise<void>;
}
