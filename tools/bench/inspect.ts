import { BIN } from '../command.js';
import type { Figure } from './figure.js';
import { largeSteps } from './large-steps.js';
import { costOf } from './process-cost.js';

const [SHORT, LONG] = [1450, 5800];
const WAYS = { 'as it ran': [], replayed: ['--context-window', '128000'] };

/** Real sessions of two lengths, whose steps have outputs of 5 to 40 KB. */
export default async function inspect(): Promise<Figure[]> {
  const { model, run } = await largeSteps();
  const sessions = [await run(SHORT), await run(LONG)];
  await model.close();

  const figures: Figure[] = [];
  for (const [way, flags] of Object.entries(WAYS)) {
    const seconds: number[] = [];
    for (const { id, project } of sessions) {
      seconds.push((await costOf([BIN, 'inspect', id, ...flags], project)).cpuMs / 1000);
    }
    const [short = NaN, long = NaN] = seconds;
    figures.push({
      measure: `CPU of \`longhaul inspect\` on ${LONG} large steps, ${way}`,
      value: `${long.toFixed(1)} s (${(long / short).toFixed(1)}×)`,
      baseline: `a quarter as many: ${short.toFixed(1)} s`,
      target: 'at most 5×',
      met: long <= 5 * short,
    });
  }
  return figures;
}
