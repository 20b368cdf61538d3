import type { Image, ToolDefinition } from '../base/messages.js';

export interface ToolContext {
  signal: AbortSignal;
  /** Live output, for the screen. */
  onOutput?: (text: string) => void;
}

export interface ToolOutcome {
  /** For the model. */
  output: string;
  /** One line, for a person. */
  summary: string;
  isError?: boolean;
  /** It failed because it was not allowed. */
  denied?: true;
  /** A unified diff of what a file tool changed. */
  diff?: string;
  /** For the model too, after `output`. */
  images?: Image[];
}

/** What a tool touches. Permissions, the guard, compaction and the loop all go by this. */
export interface Effects {
  /**
   * `read` and `write` are of the files at its `path`, and `execute` runs its `command`. With
   * `none` it stays within the session, and is never asked about. Unset, it may do anything.
   */
  access?: 'none' | 'read' | 'write' | 'execute';
  /** Said by a tool with no `access` of itself. It may run beside reads, and is permitted no more. */
  claimsReadOnly?: boolean;
  /** The files whose text a call shows, or that it writes. None, if its arguments are wrong. */
  files?(args: unknown): string[];
  /** The agent's whole plan, if a call states it. Compaction keeps the latest. */
  plan?(args: unknown): string | undefined;
  /** The shell command that a call amounts to, if any. Permissions then judge that as well. */
  runs?(args: unknown): string | undefined;
  /** Whether a call is a wait for something that goes on. The loop guard judges those by the time. */
  waits?(args: unknown): boolean;
}

export const mayChangeFiles = ({ access }: Effects) => access !== 'none' && access !== 'read';

export interface Tool extends Effects {
  definition: ToolDefinition;
  /** The JSON Schema of all that it takes, if that is more than its definition lists. */
  accepts?(): object;
  /** Whether the model is told of it; by default it is. It can be called either way. */
  isOffered?(): boolean;
  /** The arguments as they were meant, for what only this tool can know. It runs before permissions. */
  mend?(args: unknown): unknown;
  /** `args` is whatever the model sent. Never rejects: a failure is an outcome. */
  run(args: unknown, context: ToolContext): Promise<ToolOutcome>;
  /** The diff that `run` would make, for a permission dialog. */
  preview?(args: unknown): Promise<string | undefined>;
}
