import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { listen } from '@longhaul/testkit';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { sampleServer } from './sample-server.mjs';

export const STDIO = {
  command: process.execPath,
  args: [fileURLToPath(new URL('sample-server.mjs', import.meta.url))],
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
