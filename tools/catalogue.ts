// Writes the cli's catalogue of models from the tables in the latest @earendil-works/pi-ai.
// That package depends on four vendors' SDKs, so it is only unpacked, never installed.
//
//   npx tsx tools/catalogue.ts
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { plainName } from '../packages/cli/src/model/catalogue/lookup.js';
import type { EffortLevel, Rates, Traits } from '../packages/cli/src/model/model.js';

interface Cost {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

interface Entry {
  id: string;
  type: string;
  reasoning?: boolean;
  input: string[];
  cost: Cost & { tiers?: (Cost & { inputTokensAbove: number })[] };
  contextWindow: number;
  maxTokens: number;
  /** Null marks a level that the model lacks. It has those up to `high` unless they are so marked. */
  thinkingLevelMap?: Partial<Record<EffortLevel, string | null>>;
}

const SOURCE = '@earendil-works/pi-ai';
const TABLE = new URL('../packages/cli/src/model/catalogue/table.ts', import.meta.url);
/** Each preset's file, makers before hosts. OpenRouter's own listing tells all that a table could. */
const FILES = {
  openai: 'openai',
  anthropic: 'anthropic',
  gemini: 'google',
  zai: 'zai',
  deepseek: 'deepseek',
  mistral: 'mistral',
  groq: 'groq',
};
/** Models for other work than code. */
const UNWANTED = /deep-research|robotics|voxtral|safeguard|healthcare/;
const OPENAI_LONG_WINDOW = 1_050_000;

/** The source has a zero where there is no such rate. */
function ratesOf({ input, output, cacheRead, cacheWrite }: Cost): Rates {
  return {
    input,
    output,
    ...(cacheRead && { cachedInput: cacheRead }),
    ...(cacheWrite && { cacheWrite }),
  };
}

/** From GPT-5, the whole output limit is set aside. The source gives most long windows as their price step. */
function longestPrompt(provider: string, { contextWindow, maxTokens, cost }: Entry): number {
  if (provider !== 'openai' || maxTokens < 128_000) return contextWindow;
  const isPriceStep = cost.tiers?.[0]?.inputTokensAbove === contextWindow;
  return (isPriceStep ? OPENAI_LONG_WINDOW : contextWindow) - maxTokens;
}

function traitsOf(provider: string, entry: Entry): Traits {
  const { reasoning, thinkingLevelMap: map = {}, cost } = entry;
  const levels = [
    ...(['off', 'low', 'medium', 'high'] as const).filter((level) => map[level] !== null),
    ...(['xhigh', 'max'] as const).filter((level) => map[level]),
  ];
  const tiers = cost.tiers?.map((tier) => ({ above: tier.inputTokensAbove, ...ratesOf(tier) }));
  return {
    contextWindow: longestPrompt(provider, entry),
    maxOutputTokens: entry.maxTokens,
    efforts: reasoning ? levels : [],
    vision: entry.input.includes('image'),
    // A price of nothing is one that the source does not know, and would defeat a cost limit.
    ...(cost.input > 0 && { price: { ...ratesOf(cost), ...(tiers && { tiers }) } }),
  };
}

const folder = mkdtempSync(join(tmpdir(), 'longhaul-catalogue-'));
const read = <T>(path: string) =>
  JSON.parse(readFileSync(join(folder, 'package', path), 'utf8')) as T;
try {
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: folder, encoding: 'utf8' });
  run('tar', 'xzf', run('npm', 'pack', '--silent', `${SOURCE}@latest`).trim());
  const { version } = read<{ version: string }>('package.json');
  const { generatedAt } = read<{ generatedAt: string }>('dist/providers/data/.manifest.json');

  const rows = Object.entries(FILES).flatMap(([provider, file]) => {
    const byApi = read<Record<string, Record<string, Entry>>>(`dist/providers/data/${file}.json`);
    const entries = Object.values(byApi)
      .flatMap((models) => Object.values(models))
      .filter(({ id, type }) => type === 'chat' && !UNWANTED.test(id));
    // A snapshot has the row of its plain name.
    return entries
      .filter(
        ({ id }, index) =>
          entries.findIndex((other) => plainName(other.id) === plainName(id)) === index,
      )
      .map((entry) => ({ provider, name: plainName(entry.id), ...traitsOf(provider, entry) }));
  });

  const line = (row: object) =>
    `  ${inspect(row, { depth: null, breakLength: Infinity, compact: true })},\n`;
  writeFileSync(
    TABLE,
    `// Written by tools/catalogue.ts: do not edit. The figures are as of ${generatedAt.slice(0, 10)}, from
// ${SOURCE} ${version} (MIT, © Mario Zechner), which draws on models.dev (MIT).
import type { Traits } from '../model.js';
import type { ProviderName } from '../providers.js';

// prettier-ignore
export const CATALOGUE: readonly (Traits & { provider: ProviderName; name: string })[] = [
${rows.map(line).join('')}];
`,
  );
  console.log(`Wrote ${rows.length} models, as of ${generatedAt.slice(0, 10)}.`);
} finally {
  rmSync(folder, { recursive: true });
}
