import type { EncodingName } from './vocabulary.js';

/** What a family of models adds around the text, in tokens. Fitted to usage that OpenAI reported. */
export interface Framing {
  /** Once a request, to open the reply. */
  reply: number;
  /** Once a request that has tools. */
  tools: number;
  /** For each assistant message that calls tools. */
  calls: number;
  /** Whether tools and schemas join the system message, or have a message of their own. */
  joinsSystem: boolean;
}

const CHAT: Framing = { reply: 3, tools: -1, calls: 0, joinsSystem: true };
const O_SERIES: Framing = { reply: 2, tools: 0, calls: 0, joinsSystem: true };
const GPT_5: Framing = { reply: 2, tools: 80, calls: 7, joinsSystem: false };

export interface ModelProfile {
  /** The name without its router's or fine-tune's prefix. */
  name: string;
  encoding: EncodingName;
  framing: Framing;
  /** False if the model has a tokeniser of its own, and ours only stands in for it. */
  exact: boolean;
}

const FAMILIES: readonly [RegExp, EncodingName, Framing][] = [
  [/^gpt-(3\.?5|4)(-|:|$)/, 'cl100k_base', CHAT],
  [/^(chat)?gpt-4(o|\.\d)/, 'o200k_base', CHAT],
  [/^(o[1-9]|codex-mini)(\W|$)/, 'o200k_base', O_SERIES],
  [/^gpt-[5-9](\W|$)/, 'o200k_base', GPT_5],
];

let latest: { model: string; profile: ModelProfile } | undefined;

export function profileOf(model = 'gpt-4o'): ModelProfile {
  if (latest?.model !== model) latest = { model, profile: readName(model) };
  return latest.profile;
}

function readName(model: string): ModelProfile {
  if (typeof model !== 'string') throw new TypeError('The model must be a name, such as "gpt-4o".');
  const name = model.toLowerCase().replace(/^(.*\/|(openai|azure\w*):)?(ft:)?/, '');
  const family = FAMILIES.find(([pattern]) => pattern.test(name));
  if (!family) return { name, encoding: 'o200k_base', framing: CHAT, exact: false };
  return { name, encoding: family[1], framing: family[2], exact: true };
}
