import type { IncomingMessage } from 'node:http';
import OpenAI, { APIError } from 'openai';
import type { Endpoint } from '../endpoint.js';
import { wellFormedJson } from '../../base/json.js';
import { LONGEST_TIMER_MS } from '../retry.js';
import { send } from './send.js';

/** How long a body that is no longer read may take to end, so that its connection can be reused. */
const DRAIN_MS = 250;
/** Several times the longest reply of any model, with its framing. */
const MAX_BYTES = 256 * 2 ** 20;
const BODILESS = [204, 205, 304];

/** `openai` with its retries, timeout and logging off, as it can be neither watched nor aborted in them. */
export class Connection extends OpenAI {
  constructor(endpoint: Endpoint) {
    super({
      baseURL: endpoint.baseUrl,
      apiKey: 'set by the fetch function',
      fetch: createFetch(endpoint),
      maxRetries: 0,
      timeout: LONGEST_TIMER_MS,
      logLevel: 'off',
    });
  }

  /** Keeps the whole body, which `openai` drops unless it has an `error` field. */
  protected override makeStatusError(
    status: number,
    json: object | undefined,
    text: string | undefined,
    headers: Headers,
  ) {
    return new APIError(status, { body: json ?? text }, undefined, headers);
  }
}

/**
 * As much of `fetch` as `openai` needs. Node's own costs 30 MB and twice the CPU a request, and
 * gives up on a slow server after five minutes. The caller's headers are left out on purpose:
 * `openai` fills them from variables that are meant for OpenAI alone.
 */
function createFetch(endpoint: Endpoint) {
  return async (url: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    const incoming = await send(endpoint, new URL(url instanceof Request ? url.url : url), {
      body: typeof init.body === 'string' ? wellFormedJson(init.body) : undefined,
      signal: init.signal ?? undefined,
    });
    const { statusCode: status = 500 } = incoming;
    const headers = Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]);
    const body = bodyOf(incoming);
    return new Response(BODILESS.includes(status) ? null : body, {
      status: Math.min(status, 599),
      headers,
    });
  };
}

function bodyOf(incoming: IncomingMessage): ReadableStream<Uint8Array> {
  let wanted = true;
  let size = 0;
  return new ReadableStream({
    start(controller) {
      incoming.on('data', (bytes: Buffer) => {
        size += bytes.length;
        if (size > MAX_BYTES) incoming.destroy(new RangeError('the reply is over 256 MB'));
        else if (wanted) controller.enqueue(bytes);
      });
      incoming.on('end', () => wanted && controller.close());
      incoming.on('error', (error) => controller.error(error));
    },
    cancel() {
      wanted = false;
      if (!incoming.complete) setTimeout(() => incoming.destroy(), DRAIN_MS).unref();
    },
  });
}
