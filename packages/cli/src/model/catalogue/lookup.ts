import type { Traits } from '../model.js';
import type { ProviderName } from '../providers.js';
import { CATALOGUE } from './table.js';

/** The longest prompt of models that are too old or too new for the table. Where members differ, the smaller. */
const FAMILY_WINDOWS: readonly [RegExp, number][] = [
  [/^gpt-.*-chat/, 128_000],
  [/^gpt-5/, 272_000],
  [/^gpt-[6-9]/, 922_000],
  [/^gpt-4\.1/, 1_047_576],
  [/^gpt-(4o|4-turbo)/, 128_000],
  [/^gpt-oss/, 131_072],
  [/^o[34](-|$)/, 200_000],
  [/^claude-[a-z]+-(4-[6-9]|[5-9])(-|$)/, 1_000_000],
  [/^claude-/, 200_000],
  [/^gemini-(2\.[05]|[3-9])/, 1_048_576],
  [/^glm-4\.5(-|$)/, 128_000],
  [/^glm-(5\.[2-9]|[6-9])/, 1_000_000],
  [/^glm-(4\.[67]|5(\.\d)?)(-|$)/, 200_000],
  [/^deepseek-v4/, 1_000_000],
  [/^deepseek-(chat|reasoner|v3)/, 128_000],
  [/^(devstral|codestral|mistral-(large|medium))/, 128_000],
];
const CLAUDE_BEFORE_4_6 = /^claude-(3|[a-z]+-4(-[0-5])?$)/;

/** A model's name without what routers, clouds and snapshots add to it. */
export function plainName(model: string): string {
  const name = model
    .toLowerCase()
    .replace(/^(.*\/)?(ft:)?((\w+\.)?(anthropic|openai)\.)?/, '')
    .replace(/([-@]\d{4}-?\d\d-?\d\d)?(-v\d+(?=:))?(:.*)?$/, '');
  return name.startsWith('claude') ? name.replaceAll('.', '-') : name;
}

export function isClaude(model: string): boolean {
  return /\bclaude\b/i.test(model);
}

/** Whether OpenAI made it, whoever serves it. */
export function isOpenAiModel(model: string): boolean {
  return /^((chat)?gpt-|o[1-9](-|$)|codex-|chat-latest$)/.test(plainName(model));
}

/** Whether it is one of OpenAI's reasoning models, which keep their reasoning only on Responses. */
export function needsResponses(model: string): boolean {
  return isOpenAiModel(model) && /^(gpt-[5-9]|o\d|codex)(?!.*-chat)/.test(plainName(model));
}

/** What is known of a hosted model. Its price is given only if `seller` lists it. */
export function knownTraits(model: string, seller?: ProviderName): Traits {
  const name = plainName(model);
  const rows = CATALOGUE.filter((row) => row.name === name);
  const own = rows.find(({ provider }) => provider === seller);
  const { contextWindow, maxOutputTokens, efforts, vision } = own ?? rows[0] ?? {};
  return {
    contextWindow: contextWindow ?? FAMILY_WINDOWS.find(([family]) => family.test(name))?.[1],
    thinksByBudget: CLAUDE_BEFORE_4_6.test(name) || undefined,
    maxOutputTokens,
    efforts,
    vision,
    price: own?.price,
  };
}
