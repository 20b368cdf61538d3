// The public types of `createAgent`. The build turns this file into the package's declarations, so
// it imports nothing but core.
import type { AgentCommand, AgentEvent, EventBus } from '@longhaul/core';

export type { AgentCommand, AgentEvent };

interface Rates {
  input: number;
  output: number;
  cached_input?: number;
  cache_write?: number;
}

/** Every setting of the config, in camel case. An option beats the environment and both files. */
export interface SettingOptions {
  provider?: string;
  baseUrl?: string;
  /** `chat`, `responses` or `messages`. */
  api?: string;
  /** The name of the variable that holds the key. */
  apiKeyEnv?: string;
  headers?: Record<string, string>;
  extraBody?: Record<string, unknown>;
  model?: string;
  /** `off`, `low`, `medium`, `high` or `max`. */
  effort?: string;
  contextWindow?: number;
  maxOutputTokens?: number;
  /** Whether the model can see images. */
  vision?: boolean;
  summaryModel?: string;
  /** By model, in dollars for a million tokens. */
  prices?: Record<string, Rates & { tiers?: (Rates & { above: number })[] }>;

  maxSteps?: number;
  tokenBudget?: number;
  maxCost?: number;
  /** Like the other durations, with its unit: `90m`, `2h`. */
  maxTime?: string;
  restarts?: number;
  retryTime?: string;
  streamTimeout?: string;
  maxContextTokens?: number;
  compactionThreshold?: number;
  autoCompact?: boolean;
  compactionStrategy?: 'layered' | 'loop-slice';
  doomLoopThreshold?: number;
  doomLoopWindowSize?: number;
  doomLoopCooldownMs?: number;
  autoPromptForLoops?: boolean;
  /** For the dashboard alone: whether it rings when the agent waits or ends. */
  notifications?: boolean;
  /** For the dashboard alone: the mode that it starts in. */
  dashboardMode?: 'ask' | 'read-only' | 'auto';

  /** Added to the rules of the config files. */
  permissions?: { allow?: string[]; ask?: string[]; deny?: string[] };
  /** What `auto` allows beside the working folder. Added to the lists of the config files. */
  sandbox?: { write?: string[]; network?: string[] | 'all' };
  /** Servers by name, each as in the config. */
  mcp?: Record<string, object>;
  /** Commands by event, as in the config. */
  hooks?: {
    setup?: string;
    after_edit?: string;
    on_wait?: string;
    on_end?: string;
    timeout?: string;
  };
}

/** `Args` has the type of each tool's arguments, and is inferred from their schemas. */
export interface AgentOptions<Args extends unknown[] = unknown[]> extends SettingOptions {
  /** The folder to work in. By default, that of the resumed session, or else of the process. */
  cwd?: string;
  /** Where keys, settings and the state folder are looked up, and what commands inherit. */
  env?: Record<string, string | undefined>;
  /** The endpoint's key, in place of a variable. */
  apiKey?: string;
  /** Grants what would be asked about. Deny rules still hold. */
  yes?: boolean;
  /**
   * Works unasked, with commands and file tools in a sandbox. Without one, `createAgent` rejects.
   * Your own tools and MCP servers are outside it, so their calls still need permission.
   */
  auto?: boolean;
  /**
   * Somebody will answer each `permission.requested` event with a `permission.answer` command.
   * Otherwise nothing waits: a call that needs permission is skipped.
   */
  attended?: boolean;
  /** Works on the branch `longhaul/NAME`, in a git worktree that is made if it is not there. */
  worktree?: string;
  /** Resumes the session with this id. */
  session?: string;
  /** Resumes the project's latest session. */
  continue?: boolean;
  /** A command that must pass before a run is done. */
  until?: string;
  /** A Markdown checklist. `run()` then needs no task, and works through its unticked items. */
  tasks?: string;
  /** Commits the work of each task that is done. */
  commit?: boolean;
  /** Globs of the files that must not change. */
  protect?: string[];
  swarm?: boolean;
  tools?: { [Index in keyof Args]: AgentTool<Args[Index]> };
}

/** A tool of your own. Permissions and the loop guard judge its calls like any other's. */
export interface AgentTool<Args = unknown> {
  name: string;
  description: string;
  /** A `z.object(…)` of zod 4. */
  schema: { _zod: { output: Args } };
  /**
   * `read` and `write` bring its `path` argument under the rules for files, and `execute` its
   * `command` under those for the shell. `none` is never asked about. Unset, each call is.
   */
  access?: 'none' | 'read' | 'write' | 'execute';
  /** The model is given a string as it is, any other value as JSON, and an error's message. */
  run(args: Args, context: { signal: AbortSignal }): unknown;
}

export type RunResult = Omit<AgentEvent<'run.completed'>, 'type' | 'timestamp'>;

export interface Agent {
  /** The session's id, by which it can be resumed or watched. */
  readonly id: string;
  readonly events: EventBus;
  /**
   * Works on a task, or without one goes on where the session stopped. Every ending is a result,
   * an abort and a failing endpoint too. During a run, the task joins that run.
   */
  run(task?: string, options?: { signal?: AbortSignal }): Promise<RunResult>;
  send(command: AgentCommand): void;
  /** Stops any run, ends what its tools left running, and lets go of the session. */
  close(): Promise<void>;
}

/** Rejects if a setting is wrong or the session cannot be opened. */
export declare function createAgent<Args extends unknown[] = []>(
  options?: AgentOptions<Args>,
): Promise<Agent>;

/** Runs the `longhaul` command with these arguments, and resolves to its exit code. */
export declare function main(args: string[]): Promise<number>;
