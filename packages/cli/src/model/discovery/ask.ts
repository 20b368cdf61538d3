import type { Endpoint } from '../endpoint.js';
import { send } from '../http/send.js';
import { parseJson } from '../json.js';

const TIMEOUT_MS = 4000;
const MAX_BYTES = 16 * 2 ** 20;

/** Resolves to the JSON at a path, or to undefined for every kind of failure. */
export type Ask = (
  path: string,
  options?: { post?: object; timeoutMs?: number },
) => Promise<unknown>;

/** Asks for paths under `base`, which is on the endpoint's own host. */
export function asker(endpoint: Endpoint, base: string, signal: AbortSignal): Ask {
  return async (path, { post, timeoutMs = TIMEOUT_MS } = {}) => {
    if (signal.aborted) return undefined;
    const controller = new AbortController();
    const abort = () => controller.abort();
    const timer = setTimeout(abort, timeoutMs);
    signal.addEventListener('abort', abort);
    try {
      const outgoing = { body: post && JSON.stringify(post), signal: controller.signal };
      const response = await send(endpoint, new URL(base + path), outgoing);
      let text = '';
      for await (const piece of response.setEncoding('utf8') as AsyncIterable<string>) {
        text += piece;
        if (text.length > MAX_BYTES) return undefined;
      }
      return response.statusCode === 200 ? parseJson(text) : undefined;
    } catch {
      return undefined;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
  };
}
