import type { Effort, ImageFacts, Usage } from '@longhaul/core';
import type { AssistantMessage, Message, ToolDefinition } from '../base/messages.js';

export interface ModelRequest {
  messages: readonly Message[];
  tools?: readonly ToolDefinition[];
  toolChoice?: 'none';
  /** The most that the answer may take. A model that reasons gets room for that besides. */
  maxTokens?: number;
  /** About how many tokens of the window the prompt leaves free. */
  room?: number;
  effort?: Effort;
  /** The same in all requests of a conversation, so that they reach the same cache. */
  cacheKey?: string;
  signal: AbortSignal;
  /** How long to keep retrying failures that may pass. */
  patienceMs: number;
  /** The endpoint has never replied, so a failure more likely means a wrong address. */
  unproven?: boolean;
  onDelta?: (channel: 'text' | 'reasoning', text: string) => void;
  /** A piece of the arguments of one of the reply's calls, which `index` tells apart. */
  onCallDelta?: (index: number, tool: string, text: string) => void;
  /** Called before each wait. The deltas so far are void. */
  onRetry?: (retry: { attempt: number; delayMs: number; reason: string }) => void;
  /** The model runs below its strength, or at a higher price. Each warning comes once. */
  onWarning?: (message: string) => void;
}

/** Who hears of a reply as it arrives. */
export type Listeners = Pick<ModelRequest, 'onDelta' | 'onCallDelta'>;

export interface Reply {
  /** Fit to go into the history. It holds no cut-off call, and its call ids differ. */
  message: AssistantMessage;
  reasoning: string;
  /** The output limit ended the reply; a call that it cut off was dropped. */
  truncated: boolean;
  /** The model meant to call a tool, but wrote the call as text or left it out. */
  miswrittenCall?: boolean;
  /** The model marked all of its text as a remark on the way, and none as its answer. */
  isCommentary?: boolean;
  /** As the server reported it. */
  usage?: BilledUsage;
}

export interface BilledUsage extends Usage {
  /** Those of the input tokens that were written to the cache. */
  cacheWriteTokens?: number;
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
  /** A request with a `toolChoice` misses the cache that those without one have filled. */
  readonly toolChoiceMissesCache?: boolean;
  /** What the model is told if it cannot be shown this image. */
  noteInPlaceOf?(image: ImageFacts): string | undefined;
  /** Never rejects. */
  complete(request: ModelRequest): Promise<Completion>;
}

/** Dollars for a million tokens. */
export interface Rates {
  input: number;
  output: number;
  cachedInput?: number;
  cacheWrite?: number;
}

export interface Price extends Rates {
  /** Other rates for the whole of a request whose prompt has more than `above` tokens. */
  tiers?: (Rates & { above: number })[];
}

/** Some models have a level between `high` and `max`, and some end with it. */
export type EffortLevel = Effort | 'xhigh';

/** What is known of a model. What is absent is not known. */
export interface Traits {
  /** The longest prompt. */
  contextWindow?: number;
  maxOutputTokens?: number;
  /** Empty if the model does not reason. */
  efforts?: readonly EffortLevel[];
  /** It takes a number of tokens to think for, in place of a level. */
  thinksByBudget?: boolean;
  vision?: boolean;
  price?: Price;
}
