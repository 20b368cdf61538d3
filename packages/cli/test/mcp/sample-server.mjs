// The SDK's own server with a few tools. Run as a program, it serves them over stdio.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';

const say = (value) => ({ content: [{ type: 'text', text: String(value) }] });

export function sampleServer({ onCancel } = {}) {
  const server = new McpServer({ name: 'sample', version: '1.0.0' });
  const tool = (name, inputSchema, run) =>
    server.registerTool(name, { description: `The ${name} tool.`, inputSchema }, run);

  tool('add', { a: z.number(), b: z.number() }, ({ a, b }) => say(a + b));
  tool('repeat', { text: z.string(), times: z.number() }, (args) =>
    say(args.text.repeat(args.times)),
  );
  tool('where', {}, () => say(JSON.stringify({ cwd: process.cwd(), env: process.env })));
  tool('refuse', {}, () => ({ ...say('Not today.'), isError: true }));
  tool('mixed', {}, () => ({
    content: [
      { type: 'image', mimeType: 'image/png', data: 'AAAA' },
      { type: 'resource', resource: { uri: 'file:///a', text: 'inside' } },
      { type: 'resource_link', name: 'b', uri: 'file:///b' },
    ],
    structuredContent: { count: 3 },
  }));
  tool('picture', { data: z.string() }, ({ data }) => ({
    content: [{ type: 'image', mimeType: 'image/png', data }],
  }));
  tool('hang', {}, async (_, { signal, sendNotification, _meta }) => {
    signal.addEventListener('abort', () => onCancel?.());
    const params = { progressToken: _meta.progressToken, progress: 1, message: 'working' };
    await sendNotification({ method: 'notifications/progress', params });
    return new Promise(() => {});
  });
  tool('crash', {}, () => {
    console.error('Error: out of luck');
    process.exit(7);
  });
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  // As badly behaved as real servers: it prints on both streams and outlasts its input.
  console.log('Sample server ready');
  console.error('noise from the server');
  setInterval(() => {}, 1000);
  if (process.env.PID_FILE) writeFileSync(process.env.PID_FILE, String(process.pid));
  await sampleServer().connect(new StdioServerTransport());
}
