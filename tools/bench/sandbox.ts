import { startStrictServer } from '@longhaul/testkit';
import { setTimeout as sleep } from 'node:timers/promises';
import { bash, BIN, median, scratchProject } from '../command.js';
import type { Figure } from './figure.js';
import { costOf } from './process-cost.js';

const STARTS = 21;
const RUNS = 5;
const STEPS = 50;
/** A real model takes longer over its first reply, and the sandbox comes up meanwhile. */
const THINKING_MS = 1000;

type Mode = '--yes' | '--auto';

/** What `--auto` costs beside `--yes`, as the model's server sees it. The two take turns. */
export default async function sandbox(): Promise<Figure[]> {
  let stepsLeft = 0;
  let firstRequestAt: number | undefined;
  let repliedAt: number | undefined;
  let stepsMs: number[] = [];
  const server = await startStrictServer({
    keepBodies: false,
    async script() {
      firstRequestAt ??= performance.now();
      if (repliedAt !== undefined) stepsMs.push(performance.now() - repliedAt);
      if (stepsLeft === 0) return 'Done.';
      if (repliedAt === undefined) await sleep(THINKING_MS);
      repliedAt = performance.now();
      return bash(`echo step ${stepsLeft--}`);
    },
  });
  const project = scratchProject(server.url);

  async function run(mode: Mode, steps: number) {
    [stepsLeft, firstRequestAt, repliedAt, stepsMs] = [steps, undefined, undefined, []];
    const { startedAt } = await costOf([BIN, 'run', 'count down', mode], project);
    return { start: (firstRequestAt ?? NaN) - startedAt, step: median(stepsMs) };
  }

  async function compare(measure: 'start' | 'step', rounds: number, steps: number) {
    const [outside, inside] = [[], []] as [number[], number[]];
    for (let i = 0; i < rounds; i++) {
      outside.push((await run('--yes', steps))[measure]);
      inside.push((await run('--auto', steps))[measure]);
    }
    return { outside: median(outside), inside: median(inside) };
  }

  const start = await compare('start', STARTS, 0);
  const step = await compare('step', RUNS, STEPS);
  await server.close();
  return [
    {
      measure: 'Start to the first request, with --auto',
      value: `${start.inside.toFixed(0)} ms (${(start.inside / start.outside).toFixed(2)}×)`,
      baseline: `--yes, ${start.outside.toFixed(0)} ms`,
      target: 'within 1.1×',
      met: start.inside <= 1.1 * start.outside,
    },
    {
      measure: 'An echo step in the sandbox, from the reply to the next request',
      value: `${step.inside.toFixed(1)} ms`,
      baseline: `--yes, ${step.outside.toFixed(1)} ms`,
      target: 'at most 15 ms more',
      met: step.inside <= step.outside + 15,
    },
  ];
}
