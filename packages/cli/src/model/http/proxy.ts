import type { RequestOptions } from 'node:https';
import { unescape } from 'node:querystring';
import { checkServerIdentity } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';

/** Takes one request through a proxy. An https one is tunnelled, so the proxy never sees the key. */
export function throughProxy(proxy: URL, target: URL, signal?: AbortSignal): RequestOptions {
  // The login goes in a header of our own, as the agents print their URL when DEBUG is set.
  const login = Buffer.from(unescape(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = proxy.username ? { 'Proxy-Authorization': `Basic ${login}` } : {};
  const ProxyAgent = target.protocol === 'https:' ? HttpsProxyAgent : HttpProxyAgent;
  const host = urlToHttpOptions(target).hostname ?? '';
  return {
    agent: new ProxyAgent(proxy.origin, { headers, signal }),
    // Where the server is an IP address, the agent would check its certificate for the proxy's name.
    checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
  };
}
