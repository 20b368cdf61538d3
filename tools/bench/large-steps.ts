import { listen } from '@longhaul/testkit';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BIN, scratchProject } from '../command.js';
import { costOf } from './process-cost.js';

const MODULES = fileURLToPath(new URL('../../node_modules', import.meta.url));
const PACKAGES = ['eslint/lib', 'zod/v4', 'blessed/lib', '@types/node'];
const NARRATIVE = `## Done\n${'Read one more module, and noted what it exports.\n'.repeat(40)}`;

/** Real source files of 5 to 36 KB, which with their line numbers are up to 40 KB. */
function sources(): Record<string, string> {
  const paths = PACKAGES.flatMap((name) =>
    readdirSync(join(MODULES, name), { recursive: true, encoding: 'utf8' })
      .filter((path) => /\.[jt]s$/.test(path))
      .map((path) => join(name, path))
      .sort(),
  );
  const texts = paths
    .map((path) => [path, readFileSync(join(MODULES, path), 'utf8')] as const)
    .filter(([, { length }]) => length > 5000);
  // Most files are short, so each long one counts as often as it has pages.
  const pages = texts.flatMap(([path, text]) =>
    Array.from({ length: Math.ceil(text.length / 36_000) }, (_, i) => [
      path.replace(/\.\w+$/, `-${i}$&`),
      text.slice(i * 36_000, (i + 1) * 36_000),
    ]),
  );
  return Object.fromEntries(pages.filter(([, text = '']) => text.length > 5000));
}

/** A model that counts nothing, which would take longer than what is measured. */
async function startModel() {
  const calls: [name: string, args: object][] = [];
  let id = 0;
  const server = await listen(async (request, response) => {
    const body = String(Buffer.concat(await request.toArray()));
    if (request.method !== 'POST') return void response.writeHead(404).end();
    const isSummary = body.includes('"tool_choice":"none"') || !body.includes('"tools":[');
    const [name, args] = (isSummary ? undefined : calls.shift()) ?? [];
    const call = {
      index: 0,
      id: `call_${++id}`,
      function: { name, arguments: JSON.stringify(args) },
    };
    const delta = name ? { tool_calls: [call] } : { content: isSummary ? NARRATIVE : 'Done.' };
    const choices = [{ delta, finish_reason: name ? 'tool_calls' : 'stop' }];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
  });
  return { ...server, calls };
}

/** Runs of the built command with outputs of 5 to 40 KB, in a 128k window. Close `model` after them. */
export async function largeSteps() {
  const model = await startModel();
  const files = sources();
  const paths = Object.keys(files).sort(
    (a, b) => (files[a]?.length ?? 0) - (files[b]?.length ?? 0),
  );

  async function run(steps: number) {
    const project = scratchProject(`${model.origin}/v1`, files);
    for (let i = 1; i <= steps; i++) {
      // Long files are chosen more often, so that the sizes spread evenly.
      const path = paths[Math.floor(paths.length * ((i * 0.618_034) % 1) ** 0.3)] ?? '';
      const content = files[path]?.slice(0, 3000);
      model.calls.push(
        i % 5 ? ['read_file', { path }] : ['write_file', { path: `notes/${i}.js`, content }],
      );
    }
    const flags = ['--yes', '--max-steps', String(steps + 1)];
    const cost = await costOf([BIN, 'run', 'Survey the code.', ...flags], project);
    const sessions = join(project.env.HOME, '.local/state/longhaul/sessions');
    const [id = ''] = readdirSync(sessions);
    return {
      ...cost,
      stepMs: cost.cpuMs / steps,
      project,
      id,
      log: join(sessions, id, 'log.jsonl'),
    };
  }

  return { model, paths, run };
}
