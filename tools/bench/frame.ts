import { EventBus, type EventDraft } from '@longhaul/core';
import { openDashboard } from '@longhaul/tui';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../command.js';
import type { Figure } from './figure.js';

const SIZE = { columns: 120, rows: 40 };
const [SHORT, LONG] = [100, 100_000];
const ROUNDS = 7;
const FRAMES_PER_ROUND = 40;
const [PAGE_UP, PAGE_DOWN, HOME] = ['\x1b[5~', '\x1b[6~', '\x1b[H'];

/** What a frame costs with a long log and with a short one, and what waiting costs. */
export default async function frame(): Promise<Figure[]> {
  return [
    await compare('following the end', (board, n) => board.draw(n % 2 ? '\x7f' : 'x', step(n))),
    await compare('paging', (board, n) => board.draw(n === 0 ? HOME : n % 2 ? PAGE_DOWN : PAGE_UP)),
    await idle(),
  ];
}

/** Four lines of log: a reply and a call, each after a blank one. */
function step(n: number): EventDraft[] {
  const call = { step: n, callId: 'call', tool: 'read_file' };
  return [
    {
      type: 'thought.completed',
      step: n,
      text: `Now **part ${n}** of \`cart.ts\`.`,
      reasoning: '',
    },
    { type: 'tool.started', ...call, args: { path: `src/part-${n}.ts` } },
    { type: 'tool.completed', ...call, summary: `${n} lines`, output: 'text', durationMs: n % 900 },
  ];
}

type Board = Awaited<ReturnType<typeof open>>;

async function open(lines: number) {
  const events = new EventBus();
  const input = Object.assign(new PassThrough(), { isTTY: true });
  const output = Object.assign(new PassThrough(), { isTTY: true, ...SIZE }).resume();
  const { close } = openDashboard({ events, send() {}, input, output });
  for (let n = 0; n < lines / 4; n++) step(n).forEach((event) => events.publish(event));
  await sleep(100);

  /** A key brings the frame at once, where an event alone would wait for its turn. */
  async function draw(key: string, news: EventDraft[] = []): Promise<void> {
    news.forEach((event) => events.publish(event));
    input.write(key);
    await once(output, 'data');
  }
  return { draw, close };
}

async function compare(
  what: string,
  act: (board: Board, n: number) => Promise<void>,
): Promise<Figure> {
  const times = new Map([SHORT, LONG].map((lines) => [lines, [] as number[]]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [lines, perFrame] of times) {
      const board = await open(lines);
      const spent = await cpuMs(async () => {
        for (let n = 0; n < FRAMES_PER_ROUND; n++) await act(board, n);
      });
      perFrame.push(spent / FRAMES_PER_ROUND);
      board.close();
    }
  }
  const [short = NaN, long = NaN] = [...times.values()].map(median);
  return {
    measure: `CPU for a ${SIZE.columns}×${SIZE.rows} frame with 100,000 log lines, ${what}`,
    value: `${long.toFixed(2)} ms (${(long / short).toFixed(2)}×)`,
    baseline: `100 lines: ${short.toFixed(2)} ms`,
    target: 'within 2×',
    met: long <= 2 * short,
  };
}

/** The least of three seconds, since the garbage of earlier work is collected during some. */
async function idle(): Promise<Figure> {
  const rest = async () => {
    const spells = [];
    for (let spell = 0; spell < 3; spell++) spells.push(await cpuMs(() => sleep(1000)));
    return Math.min(...spells);
  };
  const without = await rest();
  const board = await open(LONG);
  const withOne = await rest();
  board.close();
  return {
    measure: 'CPU of an idle dashboard with 100,000 log lines',
    value: `${withOne.toFixed(2)} ms a second`,
    baseline: `no dashboard: ${without.toFixed(2)} ms a second`,
    target: 'under 0.5 ms a second more',
    met: withOne - without < 0.5,
  };
}

async function cpuMs(work: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}
