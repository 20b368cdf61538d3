import { startStrictServer } from '@longhaul/testkit';
import { bash, BIN, median, scratchProject } from '../command.js';
import type { Figure } from './figure.js';
import { costOf } from './process-cost.js';

const STARTS = 15;
const LONG_RUNS = 3;
const STEPS = 200;

/** The built command against a loopback server, beside a Node that does nothing. */
export default async function agent(): Promise<Figure[]> {
  let stepsLeft = 0;
  let firstRequestAt: number | undefined;
  const server = await startStrictServer({
    keepBodies: false,
    script() {
      firstRequestAt ??= performance.now();
      return stepsLeft > 0 ? bash(`echo step ${stepsLeft--}`) : 'Done.';
    },
  });
  const project = scratchProject(server.url);

  async function run(steps: number) {
    [stepsLeft, firstRequestAt] = [steps, undefined];
    const cost = await costOf([BIN, 'run', 'count down', '--yes'], project);
    return { ...cost, startMs: (firstRequestAt ?? NaN) - cost.startedAt };
  }

  const rounds = [];
  for (let i = 0; i < STARTS; i++) {
    rounds.push({ bare: await costOf(['-e', '0'], project), short: await run(0) });
  }
  const longRuns = [];
  for (let i = 0; i < LONG_RUNS; i++) longRuns.push(await run(STEPS));
  await server.close();

  const node = median(rounds.map(({ bare }) => bare.wallMs));
  const nodeMemory = median(rounds.map(({ bare }) => bare.peakMegabytes));
  const start = median(rounds.map(({ short }) => short.startMs));
  const fixedCpu = median(rounds.map(({ short }) => short.cpuMs));
  const perStep = (median(longRuns.map(({ cpuMs }) => cpuMs)) - fixedCpu) / STEPS;
  const peak = Math.max(...longRuns.map(({ peakMegabytes }) => peakMegabytes));
  const baseline = `node -e 0, ${node.toFixed(0)} ms`;
  return [
    {
      measure: 'Start to the first request',
      value: `${start.toFixed(0)} ms (${(start / node).toFixed(1)}×)`,
      baseline,
      target: 'at most 6×',
      met: start <= 6 * node,
    },
    {
      measure: `Own CPU a step, over ${STEPS} echo steps`,
      value: `${perStep.toFixed(1)} ms (${(perStep / node).toFixed(2)}×)`,
      baseline,
      target: 'at most 10 ms, or 0.3×',
      met: perStep <= Math.max(10, 0.3 * node),
    },
    {
      measure: 'Peak memory over those steps',
      value: `${peak.toFixed(0)} MB`,
      baseline: `node -e 0, ${nodeMemory.toFixed(0)} MB`,
      target: 'at most 130 MB',
      met: peak <= 130,
    },
  ];
}
