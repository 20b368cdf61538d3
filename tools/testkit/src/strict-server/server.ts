import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { listen } from '../listen.js';
import { answerOf, sendAnswer, sendJson } from './answer.js';
import { checkMarkers, PromptCache } from './cache.js';
import { chat } from './chat/index.js';
import { REPLY_OVERHEAD } from './count.js';
import { messages } from './messages/index.js';
import { PromptReader } from './prompt.js';
import type { Protocol } from './protocol.js';
import { Refusal } from './refusal.js';
import { responses } from './responses/index.js';
import {
  asksForSummary,
  play,
  type ChatRequest,
  type ReceivedRequest,
  type Script,
} from './script.js';

export interface StrictServerOptions {
  script: Script;
  /** Answers the compactor's requests for a summary, which never reach `script`. */
  summary?: Script;
  /** A longer prompt is refused; on chat completions its output limit counts. 128,000 by default. */
  contextWindow?: number;
  /** Whether /v1/models tells the window. It does by default. */
  tellWindow?: boolean;
  /** The ids in /v1/models. A request may name any model. */
  models?: string[];
  /** If set, a request without this key gets a 401. */
  apiKey?: string;
  /** Refuse two user or assistant messages in a row, as some chat templates do. */
  alternating?: boolean;
  /** `false` empties `messages`, `tools` and `body` in what `requests` keeps, for long runs. */
  keepBodies?: boolean;
  /** `false` refuses images. */
  vision?: boolean;
  /** The clock by which cache entries expire. */
  now?: () => number;
}

export interface StrictServer {
  /** Ends in /v1. */
  url: string;
  /** Without /v1, as Anthropic's SDK takes it. */
  origin: string;
  /** The accepted requests, in order of arrival. */
  requests: ReceivedRequest[];
  /** Why each of the others was refused. A script that throws or runs out is noted here too. */
  refused: string[];
  close(): Promise<void>;
}

export const CANNED_SUMMARY = 'The work so far went as planned, and the task is not finished yet.';

const MAX_BYTES = 32 * 2 ** 20;
const PROTOCOLS: Record<string, Protocol<object> | undefined> = {
  'POST /v1/chat/completions': chat,
  'POST /v1/responses': responses,
  'POST /v1/messages': messages,
};

/**
 * A scripted server on loopback that refuses what real providers refuse. It speaks chat
 * completions, Responses and Messages, also under Azure's /openai and Bedrock's /anthropic.
 */
export async function startStrictServer(options: StrictServerOptions): Promise<StrictServer> {
  const {
    contextWindow = 128_000,
    alternating = false,
    keepBodies = true,
    now = Date.now,
  } = options;
  const nextTurn = play(options.script);
  const nextSummary = play(options.summary ?? (() => CANNED_SUMMARY));
  const reader = new PromptReader();
  const cache = new PromptCache();
  const requests: ReceivedRequest[] = [];
  const refused: string[] = [];

  async function complete(
    protocol: Protocol<object>,
    incoming: IncomingMessage,
    response: ServerResponse,
  ) {
    const { headers } = incoming;
    const bytes = Buffer.concat(await incoming.toArray());
    if (bytes.length > MAX_BYTES)
      throw new Refusal('Request exceeds the maximum size', undefined, 413);
    const body = JSON.parse(bytes.toString()) as object;
    const reading = protocol.read(body, { headers, alternating });
    if (options.vision === false && hasImage(reading.chat)) {
      throw new Refusal('This model does not support image input.');
    }
    const prompt = reader.read(reading.blocks, reading.chat.model, reading.onVoided);
    checkMarkers(prompt.prefixes);
    const promptTokens = (prompt.prefixes.at(-1)?.tokens ?? 0) + REPLY_OVERHEAD;
    const reserved = reading.chat.max_completion_tokens ?? reading.chat.max_tokens ?? 0;
    const overflow = protocol.overflow(promptTokens, reserved, contextWindow);
    if (overflow) throw overflow;

    const { read, written, writtenForHour } = cache.use(prompt.prefixes, reading.cache, now());
    const request: ReceivedRequest = {
      ...reading.chat,
      api: protocol.api,
      body,
      headers,
      promptTokens,
      cachedTokens: read,
      cacheWriteTokens: written,
      validReasoning: prompt.valid,
      voidedReasoning: prompt.voided.length,
      isSummary: asksForSummary(reading.chat),
    };
    const serial = requests.push(
      keepBodies ? request : { ...request, messages: [], tools: undefined, body: {} },
    );
    const scripted = await (request.isSummary ? nextSummary : nextTurn)(request);
    const { reasoning, reasoningTokens, ...unreasoned } = scripted;
    const occasion = { request, prompt, serial, writtenForHour };
    sendAnswer(
      response,
      protocol,
      body,
      answerOf(reading.reasons ? scripted : unreasoned, occasion),
    );
  }

  async function route(incoming: IncomingMessage, response: ServerResponse) {
    const { method, url = '', headers } = incoming;
    const target = `${method} ${url.replace(/^\/(openai|anthropic)(?=\/)|\?.*/g, '')}`;
    const isListing = target === 'GET /v1/models';
    const isAnthropic = 'anthropic-version' in headers || 'x-api-key' in headers;
    const protocol = isListing ? (isAnthropic ? messages : chat) : PROTOCOLS[target];
    if (!protocol)
      return sendJson(response, 404, { error: { message: `Unknown route: ${method} ${url}` } });
    try {
      checkHeaders(headers, protocol === messages, options.apiKey);
      if (isListing) sendJson(response, 200, listModels(options, contextWindow, isAnthropic));
      else await complete(protocol, incoming, response);
    } catch (error) {
      const isRefusal = error instanceof Refusal;
      // A client that was killed while sending has not been refused anything.
      if (!isRefusal && !incoming.complete) return;
      const refusal = isRefusal ? error : new Refusal(String(error));
      refused.push(refusal.message);
      sendJson(response, refusal.status, protocol.error(refusal));
    }
  }

  const { origin, close } = await listen((incoming, response) => void route(incoming, response));
  return { url: `${origin}/v1`, origin, requests, refused, close };
}

const hasImage = ({ messages }: ChatRequest): boolean =>
  messages.some(({ content }) => Array.isArray(content) && content.some((part) => part.image_url));

function checkHeaders(headers: IncomingHttpHeaders, isAnthropic: boolean, apiKey?: string): void {
  const given = headers[isAnthropic ? 'x-api-key' : 'api-key'];
  if (apiKey && given !== apiKey && headers.authorization !== `Bearer ${apiKey}`) {
    const message = isAnthropic ? 'invalid x-api-key' : 'Incorrect API key provided.';
    throw new Refusal(message, 'invalid_api_key', 401);
  }
  if (isAnthropic && !headers['anthropic-version']) {
    throw new Refusal('anthropic-version: header is required');
  }
}

function listModels(options: StrictServerOptions, contextWindow: number, isAnthropic: boolean) {
  const { models = ['test-model'], tellWindow = true } = options;
  const window = tellWindow ? contextWindow : undefined;
  return isAnthropic
    ? {
        data: models.map((id) => ({ id, type: 'model', max_input_tokens: window })),
        has_more: false,
      }
    : {
        object: 'list',
        data: models.map((id) => ({ id, object: 'model', max_model_len: window })),
      };
}
