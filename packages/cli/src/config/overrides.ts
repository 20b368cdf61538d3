import type { Layer } from './merge.js';
import type { Behavior, Config } from './schema.js';
import { keysAt, validate } from './validate.js';

/** The settings that a flag or a variable can give, by their names as options. */
const FLAGS = {
  provider: 'text',
  baseUrl: 'text',
  api: 'text',
  model: 'text',
  effort: 'text',
  contextWindow: 'number',
  maxSteps: 'number',
  tokenBudget: 'number',
  maxCost: 'number',
  maxTime: 'text',
  restarts: 'number',
} as const satisfies Partial<Record<OptionName, 'text' | 'number'>>;

type FlagName = keyof typeof FLAGS;
export type SettingFlags = Partial<Record<FlagName, string>>;
type Values = { [Name in FlagName]?: (typeof FLAGS)[Name] extends 'number' ? number : string };

type CamelCase<Key> = Key extends `${infer First}_${infer Rest}`
  ? `${First}${Capitalize<CamelCase<Rest>>}`
  : Key;

/** As an option, a setting is in camel case, and those of `[behavior]` stand with the rest. */
export type OptionName = CamelCase<Exclude<keyof Config, 'behavior'> | keyof Behavior>;

const leaf = (key: string) => key.replace(/^behavior\./, '');
const keyFor = (option: string) => option.replace(/[A-Z]/g, '_$&').toLowerCase();
const optionFor = (key: string) =>
  leaf(key).replace(/(?<!\..*)_(.)/g, (_, c: string) => c.toUpperCase());
const flagFor = (key: string) => `--${leaf(key).replaceAll('_', '-')}`;
const variableFor = (key: string) => `LONGHAUL_${leaf(key).toUpperCase()}`;

export function optionLayer(options: object): Layer {
  return layer(options, (key) => `The option ${optionFor(key)}`);
}

export function flagLayer(flags: SettingFlags): Layer {
  return layer(
    read((name) => flags[name]),
    flagFor,
  );
}

/** The flags as options. They are checked here, where an error can name the flag. */
export function flagValues(flags: SettingFlags): Values {
  flagLayer(flags);
  return read((name) => flags[name]);
}

/** What the environment says, the weakest first. */
export function environmentLayers(env: NodeJS.ProcessEnv): Layer[] {
  const variable = (name: string) => env[name]?.trim() || undefined;
  return [
    {
      ...layer({ baseUrl: variable('OPENAI_BASE_URL') }, () => 'OPENAI_BASE_URL'),
      suits: 'openai',
    },
    layer(
      read((name) => variable(variableFor(keyFor(name)))),
      variableFor,
    ),
  ];
}

function layer(options: object, origin: (key: string) => string): Layer {
  const top: Record<string, unknown> = {};
  const behavior: Record<string, unknown> = {};
  const ofBehavior = keysAt(['behavior']);
  for (const [option, value] of Object.entries<unknown>({ ...options })) {
    const key = keyFor(option);
    if (value !== undefined) (ofBehavior.includes(key) ? behavior : top)[key] = value;
  }
  return { origin, settings: validate({ behavior, ...top }, origin) };
}

function read(textOf: (name: FlagName) => string | undefined): Values {
  const entries = Object.entries(FLAGS).map(([name, kind]): [string, unknown] => {
    const text = textOf(name as FlagName);
    return [name, text !== undefined && kind === 'number' ? toNumber(text) : text];
  });
  return Object.fromEntries(entries);
}

/** Reads `32000`, `32_000`, `32k`, `1.5m` and `$5`. Other text is left for the schema to refuse. */
function toNumber(text: string): number | string {
  const [, digits, unit = ''] = /^\$?(\d*\.?\d+)([km])?$/i.exec(text.replaceAll('_', '')) ?? [];
  return digits ? Number(`${digits}e${{ k: 3, m: 6 }[unit.toLowerCase()] ?? 0}`) : text;
}
