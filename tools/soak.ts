// A long run on a small window, through server faults and `kill -9`s.
//   npm run soak -- [--steps 10000] [--kills 20] [--seed 1]
import type { AgentEvent } from '@longhaul/core';
import { startStrictServer, type ChatMessage, type Turn } from '@longhaul/testkit';
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { bash, BIN, median, scratchProject } from './command.js';

const TASK = 'Work through every batch, in order.';
const FULL_LENGTH = 10_000;
const MAX_SLOWDOWN = 1.5;

const { values } = parseArgs({
  options: { steps: { type: 'string' }, kills: { type: 'string' }, seed: { type: 'string' } },
});
const steps = Number(values.steps ?? FULL_LENGTH);
const kills = Number(values.kills ?? 20);
let seed = Number(values.seed ?? 1);
const random = () => (seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;

const batchOf = (message?: ChatMessage) =>
  Number(/batch\.sh (\d+)/.exec(message?.tool_calls?.[0]?.function.arguments ?? '')?.[1] ?? 0);

const killAt = Array.from({ length: kills }, () => 1 + random() * 0.95 * steps).sort(
  (a, b) => a - b,
);
const askedAt: number[] = [];
let faults = 0;
let withoutTask = 0;
/** The running process, until a kill is on its way to it. */
let child: ChildProcess | undefined;

/** The model keeps no count of its own: were a step lost, it would ask for that batch again. */
function nextTurn({ messages }: { messages: ChatMessage[] }): Turn {
  if (!messages.some(({ content }) => String(content).includes(TASK))) withoutTask++;
  const batch = batchOf(messages.findLast(({ tool_calls }) => tool_calls)) + 1;
  askedAt[batch] ??= performance.now();
  if (batch > steps) return 'Every batch is done.';
  if (child && batch >= (killAt[0] ?? Infinity)) {
    killAt.shift();
    const victim = child;
    child = undefined;
    setTimeout(() => victim.kill('SIGKILL'), random() * 40);
  }
  return withFaults(bash(`sh batch.sh ${batch}`));
}

function withFaults(reply: Exclude<Turn, string>): Turn {
  if (random() > 0.02) return reply;
  faults++;
  const kinds: Turn[] = [
    { error: { status: 429, message: 'Rate limit reached' } },
    { error: { status: 500 } },
    { ...reply, cut: true },
    { ...reply, cut: 'reset' },
  ];
  return kinds[Math.floor(random() * kinds.length)] ?? reply;
}

const server = await startStrictServer({
  contextWindow: 16_000,
  keepBodies: false,
  script: nextTurn,
  summary: () => withFaults({ text: 'The batches are being worked through, in order.' }),
});
const project = scratchProject(server.url, {
  'batch.sh':
    'echo $1 >> ran\nfor i in 1 2 3 4 5 6 7 8 9; do echo "batch $1 item_$1_$i is sound"; done',
});

/** The results that a process had reported, whether or not it was killed afterwards. */
const reported: string[] = [];
let sessionId = '';

async function runOnce(...args: string[]): Promise<number | null> {
  const flags = ['--yes', '--json', '--max-steps', String(2 * steps)];
  const running = spawn(process.execPath, [BIN, 'run', ...args, ...flags], {
    ...project,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  child = running;
  const closed = once(running, 'close');
  for await (const line of createInterface(running.stdout)) {
    if (!line.endsWith('}')) continue;
    const event = JSON.parse(line) as AgentEvent;
    if (event.type === 'session.created') sessionId = event.id;
    if (event.type === 'tool.completed') reported.push(event.output);
  }
  return (await closed)[0] as number | null;
}

let killed = 0;
let code = await runOnce(TASK);
for (; code === null; killed++) code = await runOnce('--continue');
await server.close();

const exportArgs = [BIN, 'sessions', 'export', sessionId];
const exported = execFileSync(process.execPath, exportArgs, { ...project, maxBuffer: Infinity });
const history = JSON.parse(String(exported)) as ChatMessage[];
const results = history.filter(({ role }) => role === 'tool').map(({ content }) => String(content));
const kept = new Set(results);
const ran = readFileSync(join(project.cwd, 'ran'), 'utf8').trim().split('\n');
const interrupted = results.filter((result) => result.startsWith('Interrupted')).length;
const asked = history.map(batchOf).filter(Boolean);

const gaps = askedAt.flatMap((time, batch) => (askedAt[batch + 1] ?? time) - time || []);
const tenth = Math.ceil(gaps.length / 10);
const [early, late] = [median(gaps.slice(0, tenth)), median(gaps.slice(-tenth))];

const wrong = {
  'exit code': code,
  'kills that missed': kills - killed,
  'refused requests': server.refused.length,
  'requests without the task': withoutTask,
  'finished steps lost': reported.filter((output) => !kept.has(output)).length,
  'steps run twice': ran.length - new Set(ran).size,
  'steps missing or out of order': steps - asked.filter((batch, i) => batch === i + 1).length,
  'steps neither run nor marked interrupted': Math.max(0, steps - ran.length - interrupted),
};
const summaries = server.requests.filter(({ isSummary }) => isSummary).length;
console.log(`${steps} steps, ${killed} kills, ${faults} faults, ${summaries} summary requests`);
for (const [name, count] of Object.entries(wrong)) console.log(`${name}: ${count}`);
console.log(
  `median step: ${early.toFixed(1)} ms in the first tenth, ${late.toFixed(1)} ms in the last ` +
    `(${(late / early).toFixed(2)}×; at most ${MAX_SLOWDOWN}× over ${FULL_LENGTH} steps)`,
);
const slowedDown = steps >= FULL_LENGTH && late > MAX_SLOWDOWN * early;
if (slowedDown || Object.values(wrong).some(Boolean)) process.exitCode = 1;
