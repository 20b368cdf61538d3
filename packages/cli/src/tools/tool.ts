import type { ToolDefinition } from '../messages.js';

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
  /** A unified diff of what a file tool changed. */
  diff?: string;
}

export interface Tool {
  definition: ToolDefinition;
  /** `args` is whatever the model sent. Never rejects: a failure is an outcome. */
  run(args: unknown, context: ToolContext): Promise<ToolOutcome>;
  /** The diff that `run` would make, for a permission dialog. */
  preview?(args: unknown): Promise<string | undefined>;
}
