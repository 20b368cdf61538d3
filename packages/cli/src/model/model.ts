import type { Usage } from '@longhaul/core';
import type { AssistantMessage, Message, ToolDefinition } from '../base/messages.js';

export interface ModelRequest {
  messages: readonly Message[];
  tools?: readonly ToolDefinition[];
  toolChoice?: 'none';
  maxTokens?: number;
  signal: AbortSignal;
  /** How long to keep retrying failures that may pass. */
  patienceMs: number;
  /** The endpoint has never replied, so a failure more likely means a wrong address. */
  unproven?: boolean;
  onDelta?: (channel: 'text' | 'reasoning', text: string) => void;
  /** Called before each wait. The deltas so far are void. */
  onRetry?: (retry: { attempt: number; delayMs: number; reason: string }) => void;
}

export interface Reply {
  /** Fit to go into the history. It holds no cut-off call, and its call ids differ. */
  message: AssistantMessage;
  reasoning: string;
  /** The output limit ended the reply; a call that it cut off was dropped. */
  truncated: boolean;
  /** As the server reported it. */
  usage?: Usage;
}

export interface Failure {
  /** `unavailable` is a failure that might have passed, after patience ran out. */
  kind: 'aborted' | 'overflow' | 'auth' | 'quota' | 'rejected' | 'unavailable';
  /** For the user: the cause and, where one is known, the remedy. */
  message: string;
  /** What the server said, from which an overflow's real window can be read. */
  body?: unknown;
  /** A rate limit was the cause: one that outlasted patience, or that no wait can satisfy. */
  rateLimited?: boolean;
}

export type Completion = { ok: true; reply: Reply } | { ok: false; failure: Failure };

export interface Model {
  readonly name: string;
  /** Never rejects. */
  complete(request: ModelRequest): Promise<Completion>;
}

/** Dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cachedInput?: number;
}
