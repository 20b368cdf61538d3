import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** Takes the built command through one step, after which it keeps its bytecode beside itself. */
export async function warmUp() {
  const call = { index: 0, id: '1', function: { name: 'bash', arguments: '{"command":"echo"}' } };
  const deltas = [{ tool_calls: [call] }, { content: 'Done.' }];
  const server = createServer((request, response) => {
    if (request.method !== 'POST') return response.writeHead(404).end();
    const choices = [{ delta: deltas.shift(), finish_reason: 'stop' }];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const home = mkdtempSync(join(tmpdir(), 'longhaul-'));
  const cwd = join(home, 'project');
  mkdirSync(cwd);
  const endpoint = ['--base-url', `http://127.0.0.1:${server.address().port}`, '--model', 'gpt-4o'];
  const args = [resolve('dist/longhaul.js'), 'run', 'Warm up.', '--yes', ...endpoint];
  const env = { PATH: process.env.PATH, HOME: home };
  await once(spawn(process.execPath, args, { cwd, env, stdio: 'ignore' }), 'exit');
  server.close();
  rmSync(home, { recursive: true });
}
