import { randomUUID } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { listen } from '@longhaul/testkit';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { newerServer } from './newer-server.mjs';
import { sampleServer } from './sample-server.mjs';

export const STDIO = {
  command: process.execPath,
  args: [fileURLToPath(new URL('sample-server.mjs', import.meta.url))],
};

export const NEWER_STDIO = {
  command: process.execPath,
  args: [fileURLToPath(new URL('newer-server.mjs', import.meta.url))],
};

export const TOKEN = 'Bearer mcp-token-0123456789';

/** The sample server over streamable HTTP on loopback, with sessions, behind a token. */
export async function serveHttp(options = {}) {
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();
  async function openSession() {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await sampleServer(options).connect(transport);
    return transport;
  }
  const { origin, close } = await listen(async (request, response) => {
    if (request.headers.authorization !== TOKEN) return response.writeHead(401).end('Who are you?');
    const id = request.headers['mcp-session-id'];
    const transport = id ? sessions.get(id) : await openSession();
    if (!transport) return response.writeHead(404).end();
    await transport.handleRequest(request, response);
  });
  return { config: { url: `${origin}/mcp`, headers: { Authorization: TOKEN } }, sessions, close };
}

export async function serveNewerHttp() {
  const handler = createMcpHandler(newerServer, { legacy: 'reject' });
  const { origin, close } = await listen(toNodeHandler(handler));
  return { config: { url: `${origin}/mcp` }, close };
}

/** A server that lists these tools as they are, and answers a call with what `answer` gives. */
export async function serveRaw(tools, answer) {
  const { origin, close } = await listen(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const serverInfo = { name: 'raw', version: '1' };
    const results = {
      initialize: () => ({ ...params, capabilities: { tools: {} }, serverInfo }),
      'tools/list': () => ({ tools }),
      'tools/call': () => answer(params.arguments),
    };
    const body = JSON.stringify({ jsonrpc: '2.0', id, result: await results[method]() });
    response.writeHead(200, { 'content-type': 'application/json' }).end(body);
  });
  return { config: { url: origin }, close };
}
