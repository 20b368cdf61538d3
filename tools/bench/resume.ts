import { startStrictServer } from '@longhaul/testkit';
import { bash, BIN, median, scratchProject } from '../command.js';
import type { Figure } from './figure.js';
import { costOf } from './process-cost.js';

const STEPS = 300;
const RESUMES = 5;
const MAX_RATIO = 12;

/** Makes a real session of this many steps, then resumes it for one more reply. */
async function resumeCost(steps: number) {
  const server = await startStrictServer({
    contextWindow: 32_000,
    keepBodies: false,
    script: (_, i) => (i < steps ? bash(`seq ${i}000 ${i}200`) : 'Done.'),
  });
  const project = scratchProject(server.url);
  await costOf([BIN, 'run', 'count on', '--yes', '--max-steps', String(steps + 1)], project);
  const costs = [];
  for (let i = 0; i < RESUMES; i++) {
    costs.push(await costOf([BIN, 'run', '--continue', 'anything else?'], project));
  }
  await server.close();
  return {
    ms: median(costs.map(({ wallMs }) => wallMs)),
    MB: median(costs.map(({ peakMegabytes }) => peakMegabytes)),
  };
}

export default async function resume(): Promise<Figure[]> {
  const short = await resumeCost(STEPS);
  const long = await resumeCost(10 * STEPS);
  return (['ms', 'MB'] as const).map((unit) => ({
    measure: `${unit === 'ms' ? 'Time' : 'Memory'} to resume ${10 * STEPS} steps`,
    value: `${long[unit].toFixed(0)} ${unit} (${(long[unit] / short[unit]).toFixed(1)}×)`,
    baseline: `${STEPS} steps, ${short[unit].toFixed(0)} ${unit}`,
    target: `within ${MAX_RATIO}×`,
    met: long[unit] <= MAX_RATIO * short[unit],
  }));
}
