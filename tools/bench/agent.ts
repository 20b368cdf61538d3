import { startStrictServer } from '@longhaul/testkit';
import { cpSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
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

  async function run(steps: number, bin = BIN) {
    [stepsLeft, firstRequestAt] = [steps, undefined];
    const cost = await costOf([bin, 'run', 'count down', '--yes'], project);
    return { ...cost, startMs: (firstRequestAt ?? NaN) - cost.startedAt };
  }

  // As on a Node that the build has written no bytecode for, from its second start on.
  const dist = dirname(BIN);
  const copy = join(dist, '../.cache/dist');
  rmSync(copy, { recursive: true, force: true });
  cpSync(dist, copy, { recursive: true, filter: (path) => !path.endsWith('.cache') });
  const elsewhere = () => run(0, join(copy, basename(BIN)));
  await elsewhere();

  const rounds = [];
  for (let i = 0; i < STARTS; i++) {
    rounds.push({
      bare: await costOf(['-e', '0'], project),
      short: await run(0),
      other: await elsewhere(),
    });
  }
  const longRuns = [];
  for (let i = 0; i < LONG_RUNS; i++) longRuns.push(await run(STEPS));
  await server.close();

  const node = median(rounds.map(({ bare }) => bare.wallMs));
  const nodeMemory = median(rounds.map(({ bare }) => bare.peakMegabytes));
  const fixedCpu = median(rounds.map(({ short }) => short.cpuMs));
  const perStep = (median(longRuns.map(({ cpuMs }) => cpuMs)) - fixedCpu) / STEPS;
  const peak = Math.max(...longRuns.map(({ peakMegabytes }) => peakMegabytes));
  const baseline = `node -e 0, ${node.toFixed(0)} ms`;
  const start = (measure: string, times: number[], ratio: number): Figure => ({
    measure,
    value: `${median(times).toFixed(0)} ms (${(median(times) / node).toFixed(1)}×)`,
    baseline,
    target: `at most ${ratio}×`,
    met: median(times) <= ratio * node,
  });
  return [
    start(
      'Start to the first request',
      rounds.map(({ short }) => short.startMs),
      4.5,
    ),
    start(
      "The same, with bytecode from an earlier run and not the build's",
      rounds.map(({ other }) => other.startMs),
      5,
    ),
    {
      measure: `Own CPU a step, over ${STEPS} echo steps`,
      value: `${perStep.toFixed(1)} ms (${(perStep / node).toFixed(2)}×)`,
      baseline,
      target: 'at most 0.2×',
      met: perStep <= 0.2 * node,
    },
    {
      measure: 'Peak memory over those steps',
      value: `${peak.toFixed(0)} MB`,
      baseline: `node -e 0, ${nodeMemory.toFixed(0)} MB`,
      target: 'at most 100 MB',
      met: peak <= 100,
    },
  ];
}
