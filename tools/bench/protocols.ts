import { startStrictServer, type ReceivedRequest } from '@longhaul/testkit';
import { bash, BIN, scratchProject } from '../command.js';
import type { Figure } from './figure.js';
import { costOf } from './process-cost.js';

const STEPS = 80;
/** Prints about 1,500 tokens that differ with its argument. */
const REPORT =
  'for i in $(seq 107); do echo "shard $1 row $i holds $(($1 * 7919 + i * 31)) items today"; done';
/** The server treats each as its maker does, and the last as OpenRouter does. */
const MODELS = {
  responses: 'gpt-6.2-sol',
  messages: 'claude-opus-5-5',
  chat: 'anthropic/claude-opus-5.5',
};

/** The built command, with a model that reasons before each call. */
async function longRun(api: string, model: string, contextWindow: number) {
  const server = await startStrictServer({
    contextWindow,
    keepBodies: false,
    script: (_, i) =>
      i < STEPS ? { reasoning: `Shard ${i} is next.`, ...bash(`sh report.sh ${i}`) } : 'Done.',
  });
  const project = scratchProject(server.url, { 'report.sh': REPORT });
  await costOf(
    [BIN, 'run', 'Audit every shard.', '--yes', '--api', api, '--model', model],
    project,
  );
  await server.close();
  const { requests, refused } = server;
  const total = (of: (request: ReceivedRequest) => number) =>
    requests.reduce((sum, request) => sum + of(request), 0);
  return {
    refused: refused.length,
    cached: total((r) => r.cachedTokens) / total((r) => r.promptTokens),
    reasoned: total((r) => Math.sign(r.validReasoning)) / requests.length,
  };
}

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

export default async function protocols(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [api, model] of Object.entries(MODELS)) {
    const unlimited = await longRun(api, model, 1_000_000);
    const { refused, cached, reasoned } = await longRun(api, model, 32_000);
    figures.push({
      measure: `${STEPS} steps of 1,500 tokens at 32k, on ${api}`,
      value: `${refused} refused, ${percent(cached)} cached, reasoning in ${percent(reasoned)}`,
      baseline: `with no compaction, ${percent(unlimited.cached)} and ${percent(unlimited.reasoned)}`,
      target: 'none refused, at least 80% of each',
      met: refused === 0 && cached >= 0.8 && reasoned >= 0.8,
    });
  }
  return figures;
}
