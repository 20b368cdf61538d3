import type { IncomingHttpHeaders } from 'node:http';

export interface ChatMessage {
  role: string;
  content?: string | null | { type: string; text?: string }[];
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

/** An accepted request's body, with what the server knows about it. */
export interface ReceivedRequest extends ChatRequest {
  headers: IncomingHttpHeaders;
  promptTokens: number;
  cachedTokens: number;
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
  /** Sent as `{ error: { message } }`, unless `body` is given. */
  message?: string;
  body?: unknown;
  headers?: Record<string, string>;
}

export interface ScriptedReply {
  text?: string;
  /** Sent as `reasoning_content`. */
  reasoning?: string;
  calls?: ScriptedCall[];
  /** By default `tool_calls` or `stop`. */
  finish?: string;
  /** End the stream half-way: `true` closes it cleanly, `'reset'` drops the connection. */
  cut?: boolean | 'reset';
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
