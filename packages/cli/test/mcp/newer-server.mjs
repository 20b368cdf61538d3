// The server of the SDK's version 2. Run as a program, it speaks only revision 2026-07-28 on stdio.
import { fileURLToPath } from 'node:url';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const say = (text) => ({ content: [{ type: 'text', text }] });

export function newerServer() {
  const server = new McpServer({ name: 'newer', version: '1.0.0' });
  const inputSchema = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
  server.registerTool('greet', { inputSchema }, ({ region }) => say(`Hello, ${region}`));
  server.registerTool('primes', { outputSchema: z.array(z.number()) }, () => ({
    ...say('Found three.'),
    structuredContent: [2, 3, 5],
  }));
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  serveStdio(newerServer, { legacy: 'reject' });
