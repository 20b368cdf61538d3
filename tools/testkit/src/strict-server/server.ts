import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen } from '../listen.js';
import { countText, Meter } from './meter.js';
import { sendAnswer, sendError, sendJson, type Answer } from './respond.js';
import { faultOf } from './rules.js';
import {
  play,
  type ChatRequest,
  type ReceivedRequest,
  type Script,
  type ScriptedReply,
} from './script.js';

export interface StrictServerOptions {
  script: Script;
  /** Answers the requests with `tool_choice: "none"`, which never reach `script`. */
  summary?: Script;
  /** A prompt that, with its output limit, is longer than this is refused. 128,000 by default. */
  contextWindow?: number;
  /** Whether /v1/models tells the window. It does by default. */
  tellWindow?: boolean;
  /** The ids in /v1/models. A request may name any model. */
  models?: string[];
  /** If set, a request without this bearer token gets a 401. */
  apiKey?: string;
  /** Refuse two user or assistant messages in a row, as some chat templates do. */
  alternating?: boolean;
  /** `false` empties `messages` and drops `tools` in what `requests` keeps, for long runs. */
  keepBodies?: boolean;
}

export interface StrictServer {
  /** Ends in /v1. */
  url: string;
  /** The accepted requests, in order of arrival. */
  requests: ReceivedRequest[];
  /** Why each of the others was refused. A script that throws or runs out is noted here too. */
  refused: string[];
  close(): Promise<void>;
}

export const CANNED_SUMMARY = 'The work so far went as planned, and the task is not finished yet.';

/** A scripted OpenAI-compatible server on loopback that refuses what real providers refuse. */
export async function startStrictServer(options: StrictServerOptions): Promise<StrictServer> {
  const { contextWindow = 128_000, tellWindow = true, models = ['test-model'], apiKey } = options;
  const nextTurn = play(options.script);
  const nextSummary = play(options.summary ?? (() => CANNED_SUMMARY));
  const meter = new Meter();
  const requests: ReceivedRequest[] = [];
  const refused: string[] = [];

  function refuse(response: ServerResponse, status: number, message: string, code?: string) {
    refused.push(message);
    const error = { message, type: 'invalid_request_error', code };
    sendError(response, { status, body: { error } });
  }

  async function chat(incoming: IncomingMessage, response: ServerResponse) {
    const body = (await json(incoming)) as ChatRequest;
    const fault = faultOf(body, options.alternating ?? false);
    if (fault) return refuse(response, 400, fault);

    const reserved = body.max_completion_tokens ?? body.max_tokens ?? 0;
    const { prompt, cached } = meter.admit(body, contextWindow - reserved);
    if (prompt + reserved > contextWindow) {
      const message =
        `This model's maximum context length is ${contextWindow} tokens. However, you requested ` +
        `${prompt + reserved} tokens (${prompt} in the messages, ${reserved} in the completion).`;
      return refuse(response, 400, message, 'context_length_exceeded');
    }

    const request: ReceivedRequest = {
      ...body,
      headers: incoming.headers,
      promptTokens: prompt,
      cachedTokens: cached,
      isSummary: body.tool_choice === 'none',
    };
    const keep = options.keepBodies ?? true;
    const serial = requests.push(keep ? request : { ...request, messages: [], tools: undefined });
    const reply = await (request.isSummary ? nextSummary : nextTurn)(request);
    sendAnswer(response, request, answerOf(reply, request, serial));
  }

  async function route(incoming: IncomingMessage, response: ServerResponse) {
    const target = `${incoming.method} ${incoming.url}`;
    if (target !== 'GET /v1/models' && target !== 'POST /v1/chat/completions') {
      sendError(response, { status: 404, message: `Unknown route: ${target}` });
    } else if (apiKey && incoming.headers.authorization !== `Bearer ${apiKey}`) {
      refuse(response, 401, 'Incorrect API key provided.', 'invalid_api_key');
    } else if (incoming.method === 'GET') {
      const window = tellWindow ? contextWindow : undefined;
      const data = models.map((id) => ({ id, object: 'model', max_model_len: window }));
      sendJson(response, 200, { object: 'list', data });
    } else {
      await chat(incoming, response);
    }
  }

  const { origin, close } = await listen((incoming, response) => {
    route(incoming, response).catch((error: unknown) => {
      // A client that was killed while sending has not been refused anything.
      if (incoming.complete) refuse(response, 400, String(error));
    });
  });
  return { url: `${origin}/v1`, requests, refused, close };
}

function answerOf(reply: ScriptedReply, request: ReceivedRequest, serial: number): Answer {
  const calls = (reply.calls ?? []).map(({ name, args = {}, id }, index) => ({
    id: id ?? `call_${serial}_${index}`,
    type: 'function' as const,
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }));
  if (reply.usage === false) return { ...reply, calls, usage: undefined };

  const written = [reply.reasoning, reply.text, ...calls.map((call) => call.function.arguments)];
  const completion = countText(written.join(''));
  const usage = {
    prompt_tokens: request.promptTokens,
    completion_tokens: completion,
    total_tokens: request.promptTokens + completion,
    prompt_tokens_details: { cached_tokens: request.cachedTokens },
    ...reply.usage,
  };
  return { ...reply, calls, usage };
}
