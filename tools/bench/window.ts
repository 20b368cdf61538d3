import { startStrictServer } from '@longhaul/testkit';
import { bash, BIN, scratchProject } from '../command.js';
import type { Figure } from './figure.js';
import { costOf } from './process-cost.js';

const STEPS = 150;
const TASK = 'Audit every shard.';
/** Prints about 2,000 tokens that differ with its argument. */
const REPORT =
  'for i in $(seq 143); do echo "shard $1 row $i holds $(($1 * 7919 + i)) items today"; done';

/** The built command on a server with this window. An unchanged prefix is billed at a tenth. */
async function longRun(contextWindow: number, ...flags: string[]) {
  const server = await startStrictServer({
    contextWindow,
    keepBodies: false,
    script: (_, i) => (i < STEPS ? bash(`sh report.sh ${i}`) : 'Done.'),
  });
  const project = scratchProject(server.url, { 'report.sh': REPORT });
  await costOf([BIN, 'run', TASK, '--yes', ...flags], project);
  await server.close();
  const { requests, refused } = server;
  return {
    refused: refused.length,
    summaries: requests.filter(({ isSummary }) => isSummary).length,
    billed: requests.reduce((sum, r) => sum + r.promptTokens - 0.9 * r.cachedTokens, 0),
  };
}

const thousands = (tokens: number) => `${Math.round(tokens / 1000)}k`;

export default async function window(): Promise<Figure[]> {
  const unlimited = await longRun(10_000_000);
  const figure = (
    name: string,
    { refused, summaries, billed }: typeof unlimited,
    target: string,
    met: boolean,
  ) => ({
    measure: `${STEPS} steps of 2,000 tokens, ${name}`,
    value: `${refused} refused, ${summaries} summaries, ${thousands(billed)} tokens billed`,
    baseline: `with no compaction, ${thousands(unlimited.billed)} billed`,
    target,
    met,
  });

  const usual = await longRun(32_000);
  const small = await longRun(8000);
  const misled = await longRun(32_000, '--context-window', '200000');
  const isCheap = usual.summaries <= 8 && usual.billed <= 650_000;
  return [
    figure('at 32k', usual, 'none refused, at most 8 and 650k', !usual.refused && isCheap),
    figure('at 8k', small, 'none refused', !small.refused),
    figure('told 200k at 32k', misled, 'one refused', misled.refused === 1),
  ];
}
