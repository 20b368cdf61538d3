import { json } from 'node:stream/consumers';
import { afterTest, listen, startStrictServer } from '@longhaul/testkit';
import { createModel } from '../../src/model/client.js';
import { resolveEndpoint } from '../../src/model/endpoint.js';

export const KEY = 'sk-test-0123456789abcdef';
export const hello = { role: 'user', content: 'Hello.' };
export const tools = [
  { type: 'function', function: { name: 'ls', description: 'Lists.', parameters: {} } },
];

/** Closes the server after the test. */
export function closing(server) {
  afterTest(() => server.close());
  return server;
}

export async function strictServer(script, options = {}) {
  return closing(await startStrictServer({ script, ...options }));
}

/** A server for replies that no well-behaved one would give. `seen` holds its requests. */
export async function rawServer(handler) {
  const seen = [];
  const server = await listen(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : undefined;
    seen.push({ url: request.url, headers: request.headers, body });
    handler(response, seen.at(-1));
  });
  return closing({ ...server, url: `${server.origin}/v1`, seen });
}

/** A client of `server` that backs off for a millisecond, and notes its retries, deltas and warnings. */
export function clientOf(
  server,
  { settings = {}, env = {}, name = 'test-model', ...options } = {},
) {
  const endpoint = resolveEndpoint({ baseUrl: server.url, ...settings }, env);
  const model = createModel(endpoint, name, { firstDelayMs: 1, ...options });
  const retries = [];
  const deltas = [];
  const warnings = [];
  const ask = (request = {}) =>
    model.complete({
      messages: [hello],
      signal: new AbortController().signal,
      patienceMs: 30_000,
      onRetry: (retry) => retries.push(retry),
      onDelta: (...delta) => deltas.push(delta),
      onWarning: (warning) => warnings.push(warning),
      ...request,
    });
  return { ask, retries, deltas, warnings };
}
