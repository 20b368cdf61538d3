import type { Endpoint } from '../endpoint.js';
import { classifyError, classifyThrown } from '../errors/classify.js';
import { isFault, type Fault } from '../errors/fault.js';
import { send } from '../http/send.js';
import { parseJson } from '../../base/json.js';

const TIMEOUT_MS = 4000;
const MAX_BYTES = 16 * 2 ** 20;
const SILENCE: Fault = { cause: 'transient', detail: 'it did not answer in time' };

interface AskOptions {
  post?: object;
  timeoutMs?: number;
}

/** Resolves to the JSON at a path, or to undefined for every kind of failure. */
export type Ask = (path: string, options?: AskOptions) => Promise<unknown>;

/** Asks for paths under `base`, which is on the endpoint's own host. */
export function asker(endpoint: Endpoint, base: string, signal: AbortSignal): Ask {
  return async (path, options) => {
    const answer = await askOnce(endpoint, base + path, signal, options);
    return isFault(answer) ? undefined : answer.json;
  };
}

/** The JSON at an address, or why there is none. Never rejects. */
export async function askOnce(
  endpoint: Endpoint,
  url: string,
  signal: AbortSignal,
  { post, timeoutMs = TIMEOUT_MS }: AskOptions = {},
): Promise<{ json: unknown } | Fault> {
  if (signal.aborted) return SILENCE;
  const controller = new AbortController();
  const abort = () => controller.abort();
  const timer = setTimeout(abort, timeoutMs);
  signal.addEventListener('abort', abort);
  try {
    const outgoing = { body: post && JSON.stringify(post), signal: controller.signal };
    const response = await send(endpoint, new URL(url), outgoing);
    let text = '';
    for await (const piece of response.setEncoding('utf8') as AsyncIterable<string>) {
      text += piece;
      if (text.length > MAX_BYTES) return { cause: 'transient', detail: 'its answer is too long' };
    }
    const json = parseJson(text);
    return response.statusCode === 200
      ? { json }
      : classifyError(json ?? text, response.statusCode);
  } catch (error) {
    return controller.signal.aborted ? SILENCE : classifyThrown(error);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  }
}
