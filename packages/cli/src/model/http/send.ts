import type { IncomingMessage } from 'node:http';
import type { Endpoint } from '../endpoint.js';

export interface Outgoing {
  /** JSON to POST. Without it, the request is a GET. */
  body?: string;
  signal?: AbortSignal;
}

/**
 * The one way out to a model server. It sends the endpoint's headers and no others, and follows
 * no redirect, so a key goes only where the user pointed it.
 */
export async function send(
  endpoint: Endpoint,
  url: URL,
  { body, signal }: Outgoing,
): Promise<IncomingMessage> {
  const target = new URL(url);
  for (const [name, value] of Object.entries(endpoint.query)) target.searchParams.set(name, value);
  const headers = {
    'user-agent': 'longhaul',
    accept: 'application/json, text/event-stream',
    ...(body && { 'content-type': 'application/json' }),
    ...endpoint.headers,
  };
  // TLS and proxy support cost start-up time, so they load only when needed.
  const { proxy } = endpoint;
  const detour = proxy && (await import('./proxy.js')).throughProxy(proxy, target, signal);
  const { default: transport } = await (target.protocol === 'https:'
    ? import('node:https')
    : import('node:http'));

  return new Promise((resolve, reject) => {
    transport
      .request(target, { method: body ? 'POST' : 'GET', headers, signal, ...detour }, resolve)
      // Otherwise a proxy's refusal would pass for the server's own answer.
      .on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
        if (statusCode === 200) return;
        const code = statusCode < 500 ? 'ERR_PROXY_REFUSED' : 'ERR_PROXY_FAILED';
        reject(Object.assign(new Error(`the proxy answered ${statusCode}`), { code }));
      })
      .on('error', reject)
      .end(body);
  });
}
