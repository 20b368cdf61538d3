import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import OpenAI, { APIError } from 'openai';
import type { Endpoint } from '../endpoint.js';
import { wellFormedJson } from '../../base/json.js';
import { send, type Outgoing } from './send.js';

/** How long a body that is no longer read may take to end, so that its connection can be reused. */
const DRAIN_MS = 250;
/** Several times the longest reply of any model, with its framing. */
const MAX_BYTES = 256 * 2 ** 20;

type Call = Parameters<OpenAI['buildRequest']>[0];
type Built = Awaited<ReturnType<OpenAI['buildRequest']>>;

/**
 * `openai` on Node's `http`. Its retries, timeout and logging are off, as it can be neither watched
 * nor aborted in them. Node's `fetch` gives up on a slow server after five minutes, and the first
 * touch of `Headers` or `Response` loads all of it, which takes a sixth of start-up.
 */
export class Connection extends OpenAI {
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    super({ baseURL: endpoint.baseUrl, apiKey: 'set by send', maxRetries: 0, logLevel: 'off' });
    this.#endpoint = endpoint;
  }

  /** With no headers: `openai` fills them from variables that are meant for OpenAI alone. */
  override async buildRequest({ method, path, body, signal }: Call): Promise<Built> {
    const req = { method, signal, body: wellFormedJson(JSON.stringify(body)) } as Built['req'];
    return { req, url: this.buildURL(path, undefined), timeout: Infinity };
  }

  /** Gives as much of a `Response` as `openai` and `attempt` read. */
  override async fetchWithTimeout(url: string, request?: RequestInit): Promise<Response> {
    const incoming = await send(this.#endpoint, new URL(url), request as Outgoing);
    const { statusCode: status = 500 } = incoming;
    const headers = new Map(Object.entries(incoming.headers));
    const body = bodyOf(incoming);
    const ok = status >= 200 && status < 300;
    return { ok, status, headers, body, text: () => text(body) } as unknown as Response;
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

async function* bodyOf(incoming: IncomingMessage): AsyncGenerator<Buffer> {
  let size = 0;
  try {
    for await (const bytes of incoming.iterator({ destroyOnReturn: false })) {
      size += (bytes as Buffer).length;
      if (size > MAX_BYTES) throw new RangeError('the reply is over 256 MB');
      yield bytes;
    }
  } finally {
    incoming.resume();
    if (!incoming.complete) setTimeout(() => incoming.destroy(), DRAIN_MS).unref();
  }
}
