import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { DoomLoopDetector } from '@longhaul/loopguard';
import { scratchDir } from '@longhaul/testkit';
import { median } from '../command.js';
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

/** Whole processes, in turns with a Node that does nothing. The hook has a full history to load. */
function hookCost(): Figure {
  const cwd = fileURLToPath(new URL('../../packages/loopguard', import.meta.url));
  const env = { XDG_STATE_HOME: scratchDir() };
  const time = (args: string[], input = '') => {
    const began = performance.now();
    const { status, stderr } = spawnSync(process.execPath, args, { cwd, env, input });
    if (status !== 0 || stderr.length > 0)
      throw new Error(`node ${args.join(' ')}: ${String(stderr)}`);
    return performance.now() - began;
  };
  const rounds = Array.from({ length: 80 }, (_, i) => {
    const { call, result } = tryAt(i);
    const event = {
      session_id: 'bench',
      hook_event_name: 'PostToolUse',
      tool_name: call.tool,
      tool_input: call.args,
      tool_response: result.output,
    };
    return {
      bare: time(['-e', '0']),
      hook: time(['dist/bin.cjs', 'hook'], JSON.stringify(event)),
    };
  }).slice(48);
  const node = median(rounds.map(({ bare }) => bare));
  const hook = median(rounds.map(({ hook }) => hook));
  return {
    measure: 'One call of the hook',
    value: `${hook.toFixed(0)} ms (${(hook / node).toFixed(2)}×)`,
    baseline: `node -e 0, ${node.toFixed(0)} ms`,
    target: 'at most 2×',
    met: hook <= 2 * node,
  };
}

export default async function loopguard(): Promise<Figure[]> {
  return [hookCost(), checkCost(), streamCost(), memoryGrowth()];
}
