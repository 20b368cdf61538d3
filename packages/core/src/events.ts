export type Phase = 'idle' | 'thinking' | 'executing' | 'waiting' | 'compacting' | 'paused';

/** Who a message is from: the user, the user to every run, another agent, or Longhaul itself. */
export type MessageSource = 'direct' | 'commander' | 'swarm' | 'nudge';

export type EndReason = 'done' | 'error' | 'loop' | 'limit' | 'idle' | 'blocked' | 'interrupted';

export type PermissionChoice = 'allow' | 'always' | 'deny' | 'deny-always' | 'continue' | 'stop';

/**
 * What the agent may do unasked: what the rules allow; nothing that changes anything; all that
 * stays in a sandbox; or all that no rule denies, which only `--yes` can choose.
 */
export type Mode = 'ask' | 'read-only' | 'auto' | 'yes';

/** How hard the model is to think. */
export type Effort = 'off' | 'low' | 'medium' | 'high' | 'max';

export interface PermissionReply {
  id: string;
  choice: PermissionChoice;
  message?: string;
  /** An "always" lasts for the whole session, or is also saved as a rule of the project. */
  scope?: 'session' | 'project';
}

export interface SessionInfo {
  id: string;
  cwd: string;
  model: string;
  /** Absent while it is left to the provider. */
  effort?: Effort;
  contextWindow: number;
  /** The shares of the window at which the context level becomes `warning` and `critical`. */
  warningAt: number;
  criticalAt: number;
  mode?: Mode;
  /** The command that must pass before a run is done. Empty if there is none any more. */
  goal?: string;
  /** What the user has called the session. */
  name?: string;
  /** The git branch of `cwd`. */
  branch?: string;
}

export interface Usage {
  /** Includes the cached ones. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** In dollars. Absent while no price is known. */
  cost?: number;
}

/** Totals since the session was created. */
export interface Counters extends Usage {
  /** Starts at 1 and rises with each restart. */
  session: number;
  turns: number;
  steps: number;
  toolCalls: number;
  compactions: number;
  loops: number;
  /** Calls that a rule, a person or the sandbox refused. Absent until there is one. */
  denied?: number;
}

export interface ContextReading {
  tokens: number;
  contextWindow: number;
  level: 'none' | 'warning' | 'critical';
  /** False when `tokens` is an estimate. */
  exact: boolean;
  /** What fills the window, in tokens. */
  parts: Record<'system' | 'tools' | 'task' | 'summary' | 'stubs' | 'recent', number>;
}

/** What one run did, from its start to its `run.completed`. */
export interface RunReport extends Usage {
  steps: number;
  toolCalls: number;
  compactions: number;
  loops: number;
  /** Calls that a rule, a person or the sandbox refused. Version 0.1 did not count them. */
  denied?: number;
  /** After a resume, also those that the session changed before it. */
  filesChanged: string[];
  /** The commits that were made, oldest first. After a resume, the earlier ones too. */
  commits?: Commit[];
  /** The last run of the `--until` command. Without one, `done` is only the model's word. */
  check?: Check;
  /** The protected files that were changed, and put back. */
  putBack?: string[];
  durationMs: number;
  /** With `--worktree`. `commit` is the one that was made of what the run left uncommitted. */
  worktree?: { folder: string; branch: string; commit?: string };
}

export interface Commit {
  /** Shortened. */
  id: string;
  subject: string;
}

export interface Check {
  command: string;
  passed: boolean;
}

/** One step of the agent's own plan. */
export interface PlanItem {
  step: string;
  status: 'pending' | 'in_progress' | 'completed';
}

/** One item of the user's checklist. */
export interface TaskItem {
  title: string;
  status: PlanItem['status'] | 'given_up';
}

/** What a session did to one file. */
export interface FileDiff {
  /** Relative to the project's root, or absolute for a file outside it. */
  path: string;
  kind: 'added' | 'modified' | 'deleted';
  added: number;
  removed: number;
  /** In git's unified form. Empty for a file that is `omitted`. */
  patch: string;
  /** Why there are no lines to show. `uncovered` is a file that checkpoints leave out. */
  omitted?: 'binary' | 'too long' | 'uncovered';
}

/** A question to the user, answered by a `menu.answer` command. */
export interface Menu {
  id: string;
  options: { value: string; label: string; detail?: string }[];
  /** When present, an answer may also be typed, and this says what to type. */
  freeText?: string;
  /** What has been typed already. */
  typed?: string;
}

/** A `/command` of the user's own, or a skill. */
export interface CustomCommand {
  name: string;
  description: string;
  /** What to type after the name. */
  argumentHint?: string;
}

/** One row of a list of runs. */
export interface RunSummary {
  id: string;
  name: string;
  branch?: string;
  phase: Phase;
  /** How its latest run ended, or `killed`. Absent while one is under way. */
  ended?: EndReason | 'killed';
  /** What it is doing, or the question that it waits with. */
  activity: string;
  /** When the question was asked, if one is open. */
  waitingSince?: number;
  /** Finished items of its task list or plan. */
  progress?: { done: number; total: number };
  /** The share of its context window in use. */
  context?: number;
  cost?: number;
}

interface Message {
  id: string;
  text: string;
  source: MessageSource;
}

interface OfStep {
  /** Counts from 1 through the whole session. */
  step: number;
}

interface OfCall extends OfStep {
  /** Unique within its step only: some providers number their calls by position. */
  callId: string;
}

/** An image in a session's `images` folder. */
export interface ImageFacts {
  /** The name of its file, which is a hash of its bytes. */
  id: string;
  mediaType: string;
  width: number;
  height: number;
  bytes: number;
}

interface ToolResult extends OfCall {
  tool: string;
  /** One line. */
  summary: string;
  /** All that the model was given. */
  output: string;
  durationMs: number;
}

interface Payloads {
  /** Also begins the replay of a stored session: whatever was drawn before is over. */
  'session.created': SessionInfo;
  /** `files` answers a `files.list` command. */
  'session.updated': Partial<SessionInfo> & { files?: string[] };
  'session.restarted': { session: number; reason: 'requested' | 'context' | 'loop' | 'idle' };

  /** A message for the model entered the history, and left the queue if it was there. */
  'message.added': Message;
  'message.queued': Message & { withdrawn?: true };

  'step.started': OfStep;
  'step.completed': OfStep & { durationMs: number };
  'run.completed': { reason: EndReason; message: string; answer: string; report: RunReport };
  'phase.changed': { phase: Phase };

  'text.delta': OfStep & { channel: 'text' | 'reasoning'; text: string };
  /** The model's whole reply for a step. It replaces that step's deltas. */
  'thought.completed': OfStep & { text: string; reasoning: string };

  /** A piece of the JSON arguments of the reply's call number `index`, before it is whole. */
  'tool.delta': OfStep & { index: number; tool: string; text: string };
  'tool.started': OfCall & { tool: string; args: unknown };
  'tool.output': OfCall & { text: string };
  /** `diff` is a unified diff of what a file tool changed. `images` were shown to the model. */
  'tool.completed': ToolResult & { diff?: string; images?: ImageFacts[] };
  'tool.failed': ToolResult & {
    reason: 'error' | 'skipped' | 'interrupted';
    /** A rule, a person or the sandbox refused it. */
    denied?: true;
  };

  /** The agent's whole plan, in place of any before. */
  'plan.updated': { plan: PlanItem[] };
  'check.completed': OfStep & Check;
  /** A command changed, removed or added protected files, and they are now as they were. */
  'files.protected': OfStep & { files: string[] };

  /** The whole checklist, whenever it changes. */
  'tasks.updated': { tasks: TaskItem[] };
  /**
   * `number` counts the session's tasks from 1, and `step` is the last one before this task. The
   * message that sets it to the model has the id `task-NUMBER`.
   */
  'task.started': OfStep & { number: number; title: string };
  /** Unless its `reason` is `done`, it was given up and its changes were rolled back. */
  'task.completed': OfStep & {
    number: number;
    title: string;
    reason: EndReason;
    message: string;
    answer: string;
    check?: Check;
    filesChanged: string[];
    commits: Commit[];
    /** The ids of the checkpoints between which its work lies, unless it only read. */
    attempt?: { from: number; to: number };
  };

  /** A checkpoint found that the agent has changed `count` files since the one before. */
  'files.changed': OfStep & { count: number };
  /** Answers a `files.diff` command. Never logged. */
  'files.diffed': { files: FileDiff[] };
  /**
   * Answers `files.undo` and `files.redo`, after a notice that says the same in words. With
   * `conflicts`, which are the files that the user has changed since, nothing was restored.
   */
  'files.restored': { action: 'undo' | 'redo'; files: string[]; conflicts: string[] };

  /** A command runs in the background. `id` counts from 1 through the whole session. */
  'process.started': { id: number; command: string };
  /** It has no `exitCode` if it was stopped, or if a resume found it gone. */
  'process.ended': { id: number; exitCode?: number };

  'context.pressure': OfStep & ContextReading;
  'context.compacted': OfStep & {
    reason: string;
    tokensBefore: number;
    tokensAfter: number;
    messagesRemoved: number;
    durationMs: number;
    /** The summary now in the prompt, if there is one. */
    summary?: string;
  };

  'loop.detected': OfStep & {
    /** Absent when the loop is in the model's text. */
    callId?: string;
    status: 'suspicious' | 'likely' | 'confirmed';
    kind: string;
    count: number;
    message: string;
    evidence: string[];
  };
  'permission.requested': OfCall & {
    id: string;
    kind: 'permission' | 'loop';
    tool: string;
    args: unknown;
    reason: string;
    /** The rules that `always` and `deny-always` would remember. */
    patterns: string[];
    /** For how long, unless the answer has a `scope`. Without it, no scope is offered. */
    rememberMs?: number;
    /** A deny rule that the call could not be checked against. */
    uncheckedDeny?: string;
    evidence: string[];
    diff?: string;
  };
  'permission.answered': PermissionReply;

  'counters.updated': Counters;
  /** Steps begun in this run, and the most that it may take. */
  'progress.updated': { current: number; max: number };

  /** The deltas of the failed attempt are void. */
  'request.retried': OfStep & { attempt: number; delayMs: number; reason: string };
  'notice.raised': { level: 'info' | 'warning'; message: string; menu?: Menu; format?: 'markdown' };
  'error.occurred': { message: string };

  /** For a dashboard, and never logged: the commands to offer beside its own. */
  'commands.listed': { commands: CustomCommand[] };
  /** For a dashboard, and never logged: a text to put in its input. */
  'input.restored': { text: string };
  /** For a dashboard, and never logged: runs to choose from, again whenever one changes. */
  'runs.listed': { runs: RunSummary[] };

  /** Stays in the process: never logged, printed or reduced. */
  'state.changed': { name: string; oldValue: unknown; newValue: unknown };
}

export type EventType = keyof Payloads;

/** An event before the bus has given it a timestamp. */
export type EventDraft<T extends EventType = EventType> = {
  [K in T]: { type: K; timestamp?: number } & Payloads[K];
}[T];

/** What flows out of an agent, as plain JSON. `timestamp` is in milliseconds since 1970. */
export type AgentEvent<T extends EventType = EventType> = {
  [K in T]: { type: K; timestamp: number } & Payloads[K];
}[T];
