import { listen, type ChatMessage } from '@longhaul/testkit';
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { BIN, scratchProject } from '../command.js';
import type { Figure } from './figure.js';
import { costOf } from './process-cost.js';

const STEPS = 600;
const LONG_LOG_MB = 300;
const MODULES = fileURLToPath(new URL('../../node_modules', import.meta.url));
const PACKAGES = ['eslint/lib', 'zod/v4', 'blessed/lib', '@types/node'];
const SMALL_HEAP = '--max-old-space-size=256';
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

/** A run with outputs of a real size in a 128k window, at two lengths, and then a very long log. */
export default async function flat(): Promise<Figure[]> {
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

  const short = await run(STEPS);
  const long = await run(10 * STEPS);
  const { project, id, log } = long;
  const logBytes = statSync(log).size;
  const textBytes = await textOf(spawn(process.execPath, [BIN, 'sessions', 'export', id], project));

  // The same session goes on until its log has the size.
  const size = () => statSync(log).size / 1e6;
  const longest = paths.slice(-60);
  for (let i = 0; size() < LONG_LOG_MB;) {
    for (const end = i + STEPS / 2; i < end; i++)
      model.calls.push(['read_file', { path: longest[i % 60] }]);
    await costOf(
      [SMALL_HEAP, BIN, 'run', '--continue', 'Go on.', '--max-steps', String(STEPS)],
      project,
    );
  }
  model.calls.push(['recall', { query: 'module exports' }]);
  const resumed = await costOf([SMALL_HEAP, BIN, 'run', '--continue', 'Look back.'], project);
  const exported = await costOf([SMALL_HEAP, BIN, 'sessions', 'export', id], project);

  const big = `${'const line = "of a large file";\n'.repeat(500_000)}const last = 1;\n`;
  model.calls.push([
    'edit_file',
    { path: 'big.js', edits: [{ old_text: 'last = 1', new_text: 'last = 2' }] },
  ]);
  const bigProject = scratchProject(`${model.origin}/v1`, { 'big.js': big });
  const edited = await costOf([SMALL_HEAP, BIN, 'run', 'Edit it.', '--yes'], bigProject);
  const isEdited = readFileSync(join(bigProject.cwd, 'big.js'), 'utf8').endsWith('last = 2;\n');
  await model.close();

  const compared = (measure: string, key: 'peakMegabytes' | 'stepMs', unit: string): Figure => ({
    measure: `${measure}, at ${10 * STEPS} steps`,
    value: `${long[key].toFixed(1)} ${unit} (${(long[key] / short[key]).toFixed(2)}×)`,
    baseline: `${STEPS} steps, ${short[key].toFixed(1)} ${unit}`,
    target: 'within 1.25×',
    met: long[key] <= 1.25 * short[key],
  });
  const inSmallHeap = (
    measure: string,
    { wallMs, peakMegabytes }: typeof resumed,
    met = true,
  ): Figure => ({
    measure,
    value: `${(wallMs / 1000).toFixed(1)} s, ${peakMegabytes.toFixed(0)} MB`,
    baseline: 'a heap of 256 MB',
    target: 'it works',
    met,
  });
  return [
    compared('Peak memory', 'peakMegabytes', 'MB'),
    compared('Own CPU a step', 'stepMs', 'ms'),
    {
      measure: 'The log',
      value: `${(logBytes / 1e6).toFixed(0)} MB (${(logBytes / textBytes).toFixed(2)}×)`,
      baseline: `the text of its messages, ${(textBytes / 1e6).toFixed(0)} MB`,
      target: 'within 1.3×',
      met: logBytes <= 1.3 * textBytes,
    },
    inSmallHeap(`Resuming a log of ${size().toFixed(0)} MB, and searching it`, resumed),
    inSmallHeap('Exporting it', exported),
    inSmallHeap('Editing a file of 16 MB', edited, isEdited),
  ];
}

/** The bytes of all contents and arguments in an export, which has a message a line. */
async function textOf({ stdout }: { stdout: NodeJS.ReadableStream }): Promise<number> {
  let bytes = 0;
  for await (const line of createInterface(stdout)) {
    if (!line.startsWith('{')) continue;
    const { content, tool_calls: calls = [] } = JSON.parse(line.replace(/,$/, '')) as ChatMessage;
    bytes += Buffer.byteLength([content, ...calls.map((call) => call.function.arguments)].join(''));
  }
  return bytes;
}
