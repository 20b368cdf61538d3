import type { ClientRequest, IncomingMessage, RequestOptions } from 'node:http';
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
  const request = await open(
    target,
    { method: body ? 'POST' : 'GET', headers, signal },
    endpoint.proxy,
  );
  return new Promise((resolve, reject) => {
    request.on('response', resolve).on('error', reject).end(body);
  });
}

/** TLS and proxy support cost start-up time, so they load only when needed. */
async function open(target: URL, options: RequestOptions, proxy?: URL): Promise<ClientRequest> {
  if (proxy) return (await import('./proxy.js')).openThrough(proxy, target, options);
  const { default: transport } = await (target.protocol === 'https:'
    ? import('node:https')
    : import('node:http'));
  return transport.request(target, options);
}
