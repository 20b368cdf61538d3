/** What the compactor's methods take and give. All results are plain JSON. */
import type { Tool } from './messages.js';
import type { Level } from './window/limits.js';

export interface PrepareOptions {
  /** The tool definitions that go with the request. */
  tools?: readonly Tool[];
  /**
   * Begins afresh at this index of the history: the prompt is then the system prompt and the
   * messages from here on, the first of them as the task. It holds until another is given.
   */
  from?: number;
  /** Aborting rejects the call and leaves the compactor as it was. */
  signal?: AbortSignal;
}

export interface Keep {
  /** The most that the kept steps may take. */
  tokens: number;
  /** A history index. Steps from here on are folded, and the kept ones come from before it. */
  before?: number;
}

export interface CompactOptions extends PrepareOptions {
  /** What the narrative should give most room to. */
  focus?: string;
  /** For a fresh start: fold everything but the user's words and the last whole steps. */
  keep?: Keep;
}

/** The level that was reached, too many bytes of attachments, or a call of `compact`. */
export type CompactionReason = 'warning' | 'critical' | 'attachments' | 'manual';

/** With no messages removed and no outputs set aside, it only clipped, or dropped attachments or nudges. */
export interface Compaction {
  reason: CompactionReason;
  tokensBefore: number;
  tokensAfter: number;
  /** Messages that were folded into the summary and are no longer sent. */
  messagesRemoved: number;
  /** Tool outputs that became stubs. */
  outputsSetAside: number;
  /**
   * `unneeded`: nothing was folded. `skipped`: there is no `summarize`, it failed a short while
   * ago, or the window has no room. After that or `failed`, the record covers what was folded.
   */
  narrative: 'written' | 'unneeded' | 'skipped' | 'failed';
  /** Why it `failed`. */
  narrativeError?: string;
  durationMs: number;
}

export interface PromptSize {
  /** What the server is expected to count, tools included. */
  tokens: number;
  /** False when `tokens` is an estimate. */
  exact: boolean;
  /** Of this prompt, so after any compaction. */
  level: Level;
}

export interface Prepared<M> extends PromptSize {
  messages: M[];
  /** Set if this call compacted. */
  compaction?: Compaction;
}

export interface Description extends PromptSize {
  contextWindow: number;
  /** They add up to `tokens`. `task` is all of the user's words; `tools` has the request's framing. */
  parts: Record<'system' | 'tools' | 'task' | 'summary' | 'stubs' | 'recent', number>;
  /** As the model reads it. */
  summary?: string;
}
