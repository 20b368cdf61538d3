import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { DoomLoopDetector } from '@longhaul/loopguard';
import type { Figure } from './figure.js';

const LOG = Array.from(
  { length: 40 },
  (_, i) => `10:15:${10 + i} PASS test/module-${i}/parser.test.ts (${i * 3} ms)\n`,
).join('');

/** Mostly new work, with a repeat and an error now and then. Each result is 2 KB of a noisy log. */
function tryAt(i: number) {
  const n = i % 5 === 0 ? i - 1 : i;
  const call = { tool: 'bash', args: { command: `npm test -- --shard ${n}` }, step: i };
  return { call, result: { output: `shard ${n}\n${LOG}`.slice(0, 2048), isError: n % 7 === 0 } };
}

/** CPU microseconds for one call of `work`: the best of five rounds, as the machine may be busy. */
function microseconds(count: number, work: (i: number) => unknown): number {
  const rounds = Array.from({ length: 5 }, (_, round) => {
    const start = process.cpuUsage();
    for (let i = 0; i < count; i++) work(round * count + i);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / count;
  });
  return Math.min(...rounds);
}

function checkCost(): Figure {
  const detector = new DoomLoopDetector();
  const cost = microseconds(10_000, (i) => {
    const { call, result } = tryAt(i);
    detector.check(call);
    detector.record(call, result);
  });
  const json = microseconds(10_000, (i) => JSON.parse(JSON.stringify(tryAt(i))));
  return {
    measure: 'Loop check and record of one call, 2 KB result',
    value: `${cost.toFixed(1)} µs`,
    baseline: `the same call to JSON and back: ${json.toFixed(1)} µs`,
    target: 'under 50 µs',
    met: cost < 50,
  };
}

function streamCost(): Figure {
  const detector = new DoomLoopDetector();
  const text = Array.from({ length: 40_000 }, (_, i) => `Step ${i} is a new thought. `).join('');
  const costAt = (length: number) =>
    microseconds(500, (i) => detector.recordText(text.slice(0, length - i), { partial: true }));
  const [short, long] = [costAt(20_000), costAt(1_000_000)];
  return {
    measure: 'Loop check of a stream, 1 MB into it',
    value: `${long.toFixed(0)} µs`,
    baseline: `20 KB into it: ${short.toFixed(0)} µs`,
    target: 'under twice the baseline',
    met: long < 2 * short,
  };
}

function memoryGrowth(): Figure {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc') as () => void;
  const detector = new DoomLoopDetector();
  const heapAfter = (from: number, to: number) => {
    for (let i = from; i < to; i++) {
      const { call } = tryAt(i);
      detector.record(call, { output: `shard ${i} passed` });
    }
    collect();
    return process.memoryUsage().heapUsed / 1e6;
  };
  const [early, late] = [heapAfter(0, 10_000), heapAfter(10_000, 1_000_000)];
  const state = JSON.stringify(detector).length / 1000;
  return {
    measure: 'Heap after a million loop checks',
    value: `${late.toFixed(1)} MB, with ${state.toFixed(0)} KB of state`,
    baseline: `after 10,000: ${early.toFixed(1)} MB`,
    target: 'under 1 MB more',
    met: late - early < 1,
  };
}

export default async function loopguard(): Promise<Figure[]> {
  return [checkCost(), streamCost(), memoryGrowth()];
}
