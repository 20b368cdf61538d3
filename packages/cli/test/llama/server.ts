import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterTest, listen, parrotModel, scratchDir, waitFor } from '@longhaul/testkit';

if (spawnSync('llama-server', ['--version']).error) {
  throw new Error(
    'This suite needs llama-server on PATH. To install it into DIR/bin:\n' +
      "  micromamba create -p DIR -c conda-forge 'llama.cpp=*=cpu*'",
  );
}

/** Serves a model that always gives `reply`, until the test ends. */
export async function startLlama(reply, contextWindow) {
  const folder = scratchDir({ 'parrot.gguf': parrotModel(reply) });
  const spare = await listen(() => {});
  await spare.close();
  const { hostname, port } = new URL(spare.origin);

  const child = spawn('llama-server', [
    ...['--model', join(folder, 'parrot.gguf'), '--ctx-size', String(contextWindow)],
    ...['--host', hostname, '--port', port],
    ...['--jinja', '--offline', '--parallel', '1', '--threads', '1'],
  ]);
  const closed = once(child, 'close');
  afterTest(() => (child.kill('SIGKILL'), closed));
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (log += text));

  await waitFor(async () => child.exitCode !== null || (await fetch(`${spare.origin}/health`)).ok);
  if (child.exitCode !== null) throw new Error(`llama-server did not start:\n${log}`);
  return { url: `${spare.origin}/v1` };
}

/** Passes requests on to `server` unchanged. `statuses` holds its answer to each model call. */
export async function watch(server) {
  const statuses = [];
  const { origin, close } = await listen((incoming, outgoing) => {
    const { method, headers } = incoming;
    const onward = request(
      new URL(incoming.url, server.url),
      { method, headers, agent: false },
      (answer) => {
        if (/^\/v1\/(chat\/completions|responses|messages)$/.test(incoming.url))
          statuses.push(answer.statusCode);
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
      },
    );
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  afterTest(close);
  return { url: `${origin}/v1`, statuses };
}
