import { scratchDir, startStrictServer } from '@longhaul/testkit';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { bash, BIN, median, scratchProject } from '../command.js';
import type { Figure } from './figure.js';

const FILES = 20_000;
const STARTS = 21;
const FIRSTS = 3;
const STEPS = 5;
/** Long enough for the gap between two checkpoints, and for the second of them. */
const THINKING_MS = 4000;

interface Event {
  type: string;
  timestamp: number;
}

/** What checkpoints cost a run in a large folder, beside the same run in an empty one. */
export default async function checkpoints(): Promise<Figure[]> {
  let stepsLeft = 0;
  let think: () => Promise<unknown> = async () => {};
  let firstRequestAt: number | undefined;
  const server = await startStrictServer({
    keepBodies: false,
    async script() {
      firstRequestAt ??= performance.now();
      if (stepsLeft === 0) return 'Done.';
      await think();
      return bash(`echo ${Math.random()} > step-${stepsLeft--}`);
    },
  });
  const source = (i: number) => [`src/${i % 200}/${i}.js`, `export const n = ${i};\n`.repeat(100)];
  const files = Object.fromEntries(Array.from({ length: FILES }, (_, i) => source(i))) as Record<
    string,
    string
  >;
  const [empty, large] = [scratchProject(server.url), scratchProject(server.url, files)];

  async function run(project: typeof empty, steps: number, thinkingMs = 0) {
    [stepsLeft, firstRequestAt, think] = [steps, undefined, () => sleep(thinkingMs)];
    const startedAt = performance.now();
    const child = spawn(process.execPath, [BIN, 'run', 'work', '--yes', '--json'], project);
    const events: Event[] = [];
    createInterface(child.stdout).on('line', (line) => events.push(JSON.parse(line) as Event));
    const [code] = (await once(child, 'close')) as [number];
    if (code !== 0) throw new Error(`longhaul exited with ${code}`);
    // From each call's start to the moment at which its command wrote its file.
    const writtenAt = (i: number) => statSync(join(project.cwd, `step-${steps - i}`)).mtimeMs;
    const waits = events
      .filter(({ type }) => type === 'tool.started')
      .map(({ timestamp }, i) => Math.round(writtenAt(i) - timestamp));
    return { startMs: (firstRequestAt ?? NaN) - startedAt, waits };
  }

  const rounds = [];
  for (let i = 0; i < STARTS; i++) rounds.push([await run(empty, 0), await run(large, 0)] as const);
  const [firsts, adds] = [[], []] as [number[], number[]];
  for (let i = 0; i < FIRSTS; i++) {
    firsts.push(...(await run(large, 1)).waits);
    const env = { ...large.env, GIT_DIR: scratchDir(), GIT_WORK_TREE: large.cwd };
    const startedAt = performance.now();
    execFileSync('sh', ['-c', 'git init -q && git add -A'], { cwd: large.cwd, env });
    adds.push(performance.now() - startedAt);
  }
  const later = async (project: typeof empty) =>
    median((await run(project, STEPS, THINKING_MS)).waits.slice(1));
  const [emptyWait, largeWait] = [await later(empty), await later(large)];
  await server.close();

  const [firstMs, gitMs] = [median(firsts), median(adds)];
  const emptyStart = median(rounds.map(([{ startMs }]) => startMs));
  const largeStart = median(rounds.map(([, { startMs }]) => startMs));
  const among = `among ${FILES.toLocaleString('en')} files`;
  return [
    {
      measure: `Start to the first request, ${among}`,
      value: `${largeStart.toFixed(0)} ms (${(largeStart / emptyStart).toFixed(2)}×)`,
      baseline: `an empty folder, ${emptyStart.toFixed(0)} ms`,
      target: 'within 1.2×',
      met: largeStart <= 1.2 * emptyStart,
    },
    {
      measure: `The first checkpoint, ${among}`,
      value: `${firstMs.toFixed(0)} ms (${(firstMs / gitMs).toFixed(1)}×)`,
      baseline: `git add -A, ${gitMs.toFixed(0)} ms`,
      target: 'within 2×',
      met: firstMs <= 2 * gitMs,
    },
    {
      measure: `A later call's wait, ${among}, if the model thinks for ${THINKING_MS / 1000} s`,
      value: `${largeWait} ms`,
      baseline: `an empty folder, ${emptyWait} ms`,
      target: 'at most 15 ms more',
      met: largeWait <= emptyWait + 15,
    },
  ];
}
