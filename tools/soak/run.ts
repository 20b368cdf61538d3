// A long task list in the sandbox, on a small window, through server faults and `kill -9`s. Each
// resume is on the next protocol.
//   npm run soak -- [--steps 10000] [--kills 20] [--seed 1]
import type { AgentEvent } from '@longhaul/core';
import type { ChatMessage } from '@longhaul/testkit';
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { BIN, median, scratchProject } from '../command.js';
import { batchOf, SERVER_COMMAND, startModel } from './model.js';

const FULL_LENGTH = 10_000;
const MAX_SLOWDOWN = 1.5;
const SAMPLES = 10;
const PROTOCOLS = [
  ['--api', 'chat', '--model', 'anthropic/claude-opus-5.5'],
  ['--api', 'responses', '--model', 'gpt-6.2-sol'],
  ['--api', 'messages', '--model', 'claude-opus-5-5'],
];

const { values } = parseArgs({
  options: { steps: { type: 'string' }, kills: { type: 'string' }, seed: { type: 'string' } },
});
const steps = Number(values.steps ?? FULL_LENGTH);
const kills = Number(values.kills ?? 20);
let seed = Number(values.seed ?? 1);
const random = () => (seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;

const taskSteps = Math.min(500, Math.ceil(steps / 4));
const tasks = Array.from(
  { length: Math.ceil(steps / taskSteps) },
  (_, i) => `Run batches ${i * taskSteps + 1} to ${Math.min(steps, (i + 1) * taskSteps)}`,
);
/** Every fourth kill is aimed at the end of a task, where it is checked, ticked and committed. */
const killAt = Array.from({ length: kills }, (_, i) => {
  const step = 1 + random() * (steps - taskSteps - 1);
  return i % 4 === 3 ? Math.ceil(step / taskSteps) * taskSteps + 1 : step;
}).sort((a, b) => a - b);
const askedAt: number[] = [];
/** The running process, until a kill is on its way to it. */
let child: ChildProcess | undefined;

const model = await startModel({
  random,
  onRequest(batch, isLast) {
    askedAt[batch] ??= performance.now();
    if (!child || batch < (killAt[0] ?? Infinity)) return;
    killAt.shift();
    const victim = child;
    child = undefined;
    setTimeout(() => victim.kill('SIGKILL'), random() * (isLast ? 250 : 40));
  },
});
const project = scratchProject(model.url, {
  'PLAN.md': tasks.map((task) => `- [ ] ${task}\n`).join(''),
  'ran/0': '',
  'batch.sh':
    'echo $1 >> ran/$(($1 / 1000))\nfor i in 1 2 3 4 5 6 7 8 9; do echo "batch $1 item_$1_$i is sound"; done',
});
const run = (program: string, ...args: string[]) =>
  String(execFileSync(program, args, { ...project, maxBuffer: Infinity, stdio: 'pipe' }));
const longhaul = (...args: string[]) => run(process.execPath, BIN, ...args);
run('git', 'init');
run('git', 'add', '.');
run('git', '-c', 'user.name=Soak', '-c', 'user.email=soak@localhost', 'commit', '-m', 'Start');

/** What a process had reported, whether or not it was killed afterwards. */
const reported: string[] = [];
const warnings: string[] = [];
const batchOfStep = new Map<number, number>();
let sessionId = '';
let killed = 0;

async function runOnce(...args: string[]): Promise<number | null> {
  const flags = [
    '--auto',
    '--json',
    '--max-steps',
    String(2 * taskSteps),
    '--context-window',
    '16000',
  ];
  const protocol = PROTOCOLS[killed % PROTOCOLS.length] ?? [];
  const running = spawn(process.execPath, [BIN, 'run', ...args, ...flags, ...protocol], {
    ...project,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  child = running;
  const closed = once(running, 'close');
  for await (const line of createInterface(running.stdout)) {
    if (!line.endsWith('}')) continue;
    const event = JSON.parse(line) as AgentEvent;
    if (event.type === 'session.created') sessionId = event.id;
    if (event.type === 'notice.raised' && event.level === 'warning') warnings.push(event.message);
    if (event.type === 'run.completed' && event.reason !== 'done') warnings.push(event.message);
    if (event.type !== 'tool.completed' || event.callId.startsWith('until-')) continue;
    reported.push(event.output);
    const batch = Number(/^batch (\d+)/.exec(event.output)?.[1]);
    if (batch) batchOfStep.set(event.step, batch);
  }
  return (await closed)[0] as number | null;
}

function batchesOnDisk(): number[] {
  const folder = join(project.cwd, 'ran');
  const texts = readdirSync(folder)
    .sort((a, b) => Number(a) - Number(b))
    .map((name) => readFileSync(join(folder, name), 'utf8'));
  return texts.join('').split('\n').filter(Boolean).map(Number);
}

let code = await runOnce('--tasks', 'PLAN.md', '--until', 'test -d ran', '--commit');
while (code === null) {
  if (++killed % 10 === 0) console.error(`${killed} kills, at step ${askedAt.length}`);
  code = await runOnce('--continue');
}
await model.close();

const left = run('ps', '-eo', 'args').split('\n');
const history = JSON.parse(longhaul('sessions', 'export', sessionId)) as ChatMessage[];
const results = history.filter(({ role }) => role === 'tool').map(({ content }) => String(content));
const kept = new Set(results);
const ran = batchesOnDisk();
const interrupted = results.filter((result) => result.startsWith('Interrupted')).length;
const asked = history.map(batchOf).filter(Boolean);
const subjects = run('git', 'log', '--reverse', '--format=%s').trim().split('\n').slice(1);
const uncommitted = run('git', 'status', '--porcelain').split('\n').filter(Boolean);
const unticked = readFileSync(join(project.cwd, 'PLAN.md'), 'utf8').split('[ ]').length - 1;

const checkpoints = [...longhaul('diff', '--steps').matchAll(/^(\d+) .* ran\//gm)]
  .map(([, step]) => Number(step))
  .filter((step) => batchOfStep.has(step));
const samples = Array.from(
  { length: SAMPLES },
  () => checkpoints[Math.floor(random() * checkpoints.length)] ?? NaN,
);
const inexact = [...new Set(samples)].filter((step) => {
  longhaul('undo', '--to', String(step));
  return (
    String(batchesOnDisk()) !== String(ran.filter((batch) => batch <= (batchOfStep.get(step) ?? 0)))
  );
});

const gaps = askedAt.flatMap((time, batch) => (askedAt[batch + 1] ?? time) - time || []);
const tenth = Math.ceil(gaps.length / 10);
const [early, late] = [median(gaps.slice(0, tenth)), median(gaps.slice(-tenth))];

const wrong = {
  'exit code': code,
  'kills that missed': kills - killed,
  'refused requests': model.refused.length,
  'requests without the task': model.counts.withoutTask,
  'finished steps lost': reported.filter((output) => !kept.has(output)).length,
  'steps run twice': ran.length - new Set(ran).size,
  'steps missing or out of order': steps - asked.filter((batch, i) => batch === i + 1).length,
  'steps neither run nor marked interrupted': Math.max(0, steps - ran.length - interrupted),
  'tasks not ticked': unticked,
  'tasks without exactly one commit':
    Math.max(tasks.length, subjects.length) -
    tasks.filter((task, i) => task === subjects[i]).length,
  'files not committed': uncommitted.length,
  [`of ${new Set(samples).size} checkpoints, not restored exactly`]: inexact.length,
  'processes left': left.filter(
    (line) => line.includes(SERVER_COMMAND) || line.includes(project.cwd),
  ).length,
};
const summaries = model.requests.filter(({ isSummary }) => isSummary).length;
console.log(
  `${steps} steps, ${tasks.length} tasks, ${killed} kills, ${model.counts.faults} faults, ${summaries} summary requests`,
);
for (const [name, count] of Object.entries(wrong)) console.log(`${name}: ${count}`);
for (const line of uncommitted) console.log(`Not committed: ${line}`);
for (const text of new Set([...model.refused, ...warnings]))
  console.log(`Said on the way: ${text}`);
console.log(
  `median step: ${early.toFixed(1)} ms in the first tenth, ${late.toFixed(1)} ms in the last ` +
    `(${(late / early).toFixed(2)}×; at most ${MAX_SLOWDOWN}× over ${FULL_LENGTH} steps)`,
);
const slowedDown = steps >= FULL_LENGTH && late > MAX_SLOWDOWN * early;
if (slowedDown || Object.values(wrong).some(Boolean)) process.exitCode = 1;
