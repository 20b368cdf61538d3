import { once } from 'node:events';
import { connect } from 'node:net';
import { createServer } from 'node:tls';
import { expect, test } from '@jest/globals';
import selfsigned from 'selfsigned';
import { project } from '../support/project.js';
import { textStream } from './streams.js';
import { clientOf, closing, KEY, rawServer } from './support.js';

const LOOPBACK = '127.0.0.1';
const LOGIN = `Basic ${btoa('me:p@ss')}`;
const { private: key, cert } = selfsigned.generate([{ name: 'commonName', value: 'Test server' }], {
  keySize: 2048,
  algorithm: 'sha256',
  extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: LOOPBACK }] }],
});

function join(socket, port) {
  const onward = connect(port, LOOPBACK);
  for (const [from, to] of [
    [socket, onward],
    [onward, socket],
  ])
    from.on('error', () => to.destroy()).pipe(to);
}

/** The same server behind TLS. */
async function secure({ url }) {
  const server = createServer({ key, cert }, (socket) => join(socket, new URL(url).port));
  await once(server.listen(0, LOOPBACK), 'listening');
  const host = `${LOOPBACK}:${server.address().port}`;
  return closing({ host, url: `https://${host}/v1`, close: () => server.close() });
}

/** Wants a login for a tunnel, and answers plain requests itself. */
async function startProxy() {
  const proxy = await rawServer((response) => response.end(textStream('From the proxy.')));
  proxy.server.on('connect', ({ url, headers }, socket) => {
    proxy.seen.push({ url, headers });
    if (headers['proxy-authorization'] !== LOGIN) return socket.end('HTTP/1.1 407 Who?\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    join(socket, url.split(':')[1]);
  });
  return { ...proxy, host: new URL(proxy.url).host };
}

async function runWith(env, { url }, { start, write, path }) {
  write('ca.pem', cert);
  const all = { OPENAI_API_KEY: KEY, NODE_EXTRA_CA_CERTS: path('ca.pem'), ...env };
  return start(['run', '--base-url', url, 'Go.'], { env: all }).exited;
}

test.each(['http', 'https'])(
  'https is tunnelled through an %s proxy, which sees no key',
  async (scheme) => {
    const place = await project({ script: ['Done.'], apiKey: KEY });
    const [server, proxy] = [await secure(place.server), await startProxy()];
    const { host } = scheme === 'https' ? await secure(proxy) : proxy;
    const { stdout } = await runWith(
      { HTTPS_PROXY: `${scheme}://me:p%40ss@${host}` },
      server,
      place,
    );

    expect(stdout).toBe('Done.\n');
    expect(proxy.seen.map(({ url }) => url)).toEqual([server.host, server.host]);
    expect(JSON.stringify(proxy.seen)).not.toContain(KEY);
    expect(place.server.requests[0].headers).not.toHaveProperty('proxy-authorization');
  },
);

test('a proxy that refuses is named, without its password', async () => {
  const place = await project({ script: ['Done.'] });
  const proxy = await startProxy();
  const env = { HTTPS_PROXY: `http://me:wrong-password@${proxy.host}` };
  const { code, stderr } = await runWith(env, await secure(place.server), place);

  expect(code).toBe(1);
  expect(stderr).toMatch(new RegExp(`through the proxy ${proxy.host}.*407`));
  expect(stderr).not.toContain('wrong-password');
});

test('a certificate is checked inside a tunnel too', async () => {
  const place = await project({ script: ['Done.'] });
  const env = {
    HTTPS_PROXY: `me:p%40ss@${(await startProxy()).host}`,
    NODE_EXTRA_CA_CERTS: undefined,
  };
  const { code, stderr } = await runWith(env, await secure(place.server), place);
  expect([code, place.server.requests]).toEqual([1, []]);
  expect(stderr).toContain('NODE_EXTRA_CA_CERTS');
});

test('a proxy that never answers counts as idle', async () => {
  const proxy = await rawServer(() => {});
  proxy.server.on('connect', (_, socket) => socket.on('end', () => socket.destroy()).resume());
  const server = await secure(proxy);
  const { ask } = clientOf(server, { env: { HTTPS_PROXY: proxy.origin }, idleTimeoutMs: 50 });
  expect((await ask({ patienceMs: 0 })).failure.message).toContain('idle');
});

test('plain http goes to the proxy with its full address, unless NO_PROXY exempts it', async () => {
  const server = await rawServer((response) => response.end(textStream('Direct.')));
  const proxy = await startProxy();
  const textWith = async (env) => (await clientOf(server, { env }).ask()).reply.message.content;

  expect(await textWith({ http_proxy: proxy.origin })).toBe('From the proxy.');
  expect(proxy.seen[0]).toMatchObject({
    url: `${server.url}/chat/completions`,
    headers: { host: new URL(server.url).host },
  });
  expect(await textWith({ http_proxy: proxy.origin, NO_PROXY: LOOPBACK })).toBe('Direct.');
});
