import http, { type ClientRequest, type RequestOptions } from 'node:http';
import https from 'node:https';
import { isIP, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { connect } from 'node:tls';
import { hostOf, portOf } from './proxy-settings.js';

/** Opens a request through a proxy. An https one is tunnelled, so the proxy never sees the key. */
export async function openThrough(
  proxy: URL,
  target: URL,
  options: RequestOptions,
): Promise<ClientRequest> {
  const headers = { ...options.headers, host: target.host };
  if (target.protocol === 'http:')
    return askProxy(proxy, { ...options, path: target.href, headers });

  const socket = await tunnel(proxy, `${target.hostname}:${portOf(target)}`, options.signal);
  const createConnection = () => connect({ socket, ...identityOf(target) });
  return https.request(target, { ...options, headers, createConnection });
}

function tunnel(proxy: URL, host: string, signal?: AbortSignal): Promise<Socket> {
  return new Promise((resolve, reject) => {
    askProxy(proxy, { method: 'CONNECT', path: host, headers: { host }, signal })
      .on('connect', ({ statusCode = 0 }, socket) => {
        if (statusCode === 200) return resolve(socket);
        socket.destroy();
        const code = statusCode < 500 ? 'ERR_PROXY_REFUSED' : 'ERR_PROXY_FAILED';
        reject(Object.assign(new Error(`the proxy answered ${statusCode}`), { code }));
      })
      .on('error', reject)
      .end();
  });
}

function askProxy(proxy: URL, options: RequestOptions): ClientRequest {
  const login = Buffer.from(unescape(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = {
    ...options.headers,
    ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }),
  };
  const { request } = proxy.protocol === 'https:' ? https : http;
  return request({ ...options, ...identityOf(proxy), port: portOf(proxy), headers });
}

/** Whose certificate to expect. TLS forbids an address as a server name. */
function identityOf(url: URL) {
  const host = hostOf(url);
  return { host, servername: isIP(host) ? '' : host };
}
