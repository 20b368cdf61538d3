import type { Layer } from './merge.js';
import { validate } from './validate.js';

interface Override {
  key: string;
  numeric?: true;
}

/** The settings that a flag can give, by the name that the argument parser uses. */
const FLAGS = {
  provider: { key: 'provider' },
  baseUrl: { key: 'base_url' },
  model: { key: 'model' },
  contextWindow: { key: 'context_window', numeric: true },
  maxSteps: { key: 'behavior.max_steps', numeric: true },
  tokenBudget: { key: 'behavior.token_budget', numeric: true },
  maxCost: { key: 'behavior.max_cost', numeric: true },
  maxTime: { key: 'behavior.max_time' },
  restarts: { key: 'behavior.restarts', numeric: true },
} satisfies Record<string, Override>;

export type SettingFlags = Partial<Record<keyof typeof FLAGS, string>>;

const leaf = (key: string) => key.slice(key.indexOf('.') + 1);
const flagFor = (key: string) => `--${leaf(key).replaceAll('_', '-')}`;
const variableFor = (key: string) => `LONGHAUL_${leaf(key).toUpperCase()}`;

/** What the environment and the flags say, the weakest first. */
export function overrideLayers(flags: SettingFlags, env: NodeJS.ProcessEnv): Layer[] {
  const variable = (name: string) => env[name]?.trim() || undefined;
  const openAi = layer(
    () => 'OPENAI_BASE_URL',
    (flag) => (flag === 'baseUrl' ? variable('OPENAI_BASE_URL') : undefined),
  );
  return [
    { ...openAi, suits: 'openai' },
    layer(variableFor, (_, key) => variable(variableFor(key))),
    layer(flagFor, (flag) => flags[flag]),
  ];
}

function layer(
  origin: (key: string) => string,
  read: (flag: keyof typeof FLAGS, key: string) => string | undefined,
): Layer {
  const top: Record<string, unknown> = {};
  const behavior: Record<string, unknown> = {};
  for (const [flag, { key, numeric }] of Object.entries(FLAGS) as [
    keyof SettingFlags,
    Override,
  ][]) {
    const value = read(flag, key);
    if (value === undefined) continue;
    (key.includes('.') ? behavior : top)[leaf(key)] = numeric ? toNumber(value) : value;
  }
  return { origin, settings: validate({ ...top, behavior }, origin) };
}

/** Reads `32000`, `32_000`, `32k`, `1.5m` and `$5`. Other text is left for the schema to refuse. */
function toNumber(text: string): number | string {
  const [, digits, unit = ''] = /^\$?(\d*\.?\d+)([km])?$/i.exec(text.replaceAll('_', '')) ?? [];
  return digits ? Number(`${digits}e${{ k: 3, m: 6 }[unit.toLowerCase()] ?? 0}`) : text;
}
