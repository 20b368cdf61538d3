import type { IncomingHttpHeaders } from 'node:http';

export type Api = 'chat' | 'responses' | 'messages';

export interface ChatPart {
  type: string;
  text?: string;
  image_url?: { url: string };
  cache_control?: { ttl?: string } | null;
}

export interface ChatMessage {
  role: string;
  content?: string | null | ChatPart[];
  tool_calls?: { id: string; type?: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
  [field: string]: unknown;
}

/** The body of a request to /v1/chat/completions. */
export interface ChatRequest {
  model: string;
  messages: ChatMessage[];
  tools?: { type: string; function: { name: string; description?: string; parameters?: object } }[];
  tool_choice?: unknown;
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
  max_tokens?: number;
  max_completion_tokens?: number;
  [field: string]: unknown;
}

/**
 * An accepted request, with what the server knows about it. Whatever the protocol, `messages`,
 * `tools` and the output limit are in the shape of chat completions.
 */
export interface ReceivedRequest extends ChatRequest {
  api: Api;
  /** As it was sent. */
  body: object;
  headers: IncomingHttpHeaders;
  /** Includes the tokens that were read from the cache and written to it. */
  promptTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
  /** How many signed blocks of reasoning the model got to see, and how many were dropped. */
  validReasoning: number;
  voidedReasoning: number;
  isSummary: boolean;
}

export interface ScriptedCall {
  name: string;
  /** A string is sent as it is, so it can be broken JSON. */
  args?: object | string;
  /** By default, unique within the server's life. */
  id?: string;
}

export interface ScriptedError {
  status: number;
  /** Sent in the protocol's form of an error, unless `body` is given. */
  message?: string;
  body?: unknown;
  headers?: Record<string, string>;
}

export interface ScriptedReply {
  text?: string;
  /** Signed, except on chat completions with a model other than Claude. */
  reasoning?: string;
  /**
   * What the reasoning costs, now and when it is sent back, if it is more than its text shows.
   * If that uses up the output limit, the reply ends there.
   */
  reasoningTokens?: number;
  /** On Messages, sends the reasoning as `redacted_thinking`. */
  redacted?: boolean;
  calls?: ScriptedCall[];
  /** By default `tool_calls` or `stop`. These, `length` and `content_filter` are translated. */
  finish?: string;
  /** End the stream half-way: cleanly, by dropping the connection, or with an error event. */
  cut?: boolean | 'reset' | 'error';
  /** Send the reasoning, text and calls, if any, and then nothing until the client leaves. */
  stall?: boolean;
  /** Answer with this HTTP error instead. */
  error?: ScriptedError;
  /** Answer 200 with exactly this event stream instead. */
  raw?: string;
  /** Laid over the counted usage; `false` reports none. */
  usage?: Record<string, unknown> | false;
}

/** A string is a text reply. */
export type Turn = string | ScriptedReply;

/** `index` counts the requests that this script was asked about, from 0. */
export type Script =
  readonly Turn[] | ((request: ReceivedRequest, index: number) => Turn | Promise<Turn>);

/** Hands out a script's turns in order. */
export function play(script: Script): (request: ReceivedRequest) => Promise<ScriptedReply> {
  let asked = 0;
  return async (request) => {
    const index = asked++;
    const turn = typeof script === 'function' ? await script(request, index) : script[index];
    if (turn === undefined) throw new Error(`The script has no turn ${index}.`);
    return typeof turn === 'string' ? { text: turn } : turn;
  };
}

/**
 * Whether a request ends with the compactor's instruction. However that is worded, it asks for
 * notes or a summary, and gives their length in words.
 */
export function asksForSummary({ messages }: ChatRequest): boolean {
  const { role, content } = messages.at(-1) ?? {};
  const text = (Array.isArray(content) ? content.at(-1)?.text : content) ?? '';
  const ending = text.slice(-2500);
  return role === 'user' && /\d words\b/.test(ending) && /\bnotes\b|summar/i.test(ending);
}
