import type { EncodingName } from './vocabulary.js';

/**
 * How a model's prompt is laid out around the text: as GPT-3.5 and GPT-4 do, as GPT-4o and GPT-4.1
 * do, or as the reasoning models do.
 */
export type Layout = 'gpt-4' | 'gpt-4o' | 'reasoning';

export interface ModelProfile {
  /** The name without its router's or fine-tune's prefix. */
  name: string;
  encoding: EncodingName;
  layout: Layout;
  /** False if the model has a tokeniser of its own, and ours only stands in for it. */
  exact: boolean;
}

const LAYOUTS: readonly [RegExp, Layout][] = [
  [/^gpt-(3\.?5|4)(-|:|$)/, 'gpt-4'],
  [/^(chat)?gpt-4(o|\.\d)/, 'gpt-4o'],
  [/^(gpt-[5-9]|o[1-9]|codex-mini)(\W|$)/, 'reasoning'],
];

let latest: { model: string; profile: ModelProfile } | undefined;

export function profileOf(model = 'gpt-4o'): ModelProfile {
  if (latest?.model !== model) latest = { model, profile: readName(model) };
  return latest.profile;
}

function readName(model: string): ModelProfile {
  if (typeof model !== 'string') throw new TypeError('The model must be a name, such as "gpt-4o".');
  const name = model.toLowerCase().replace(/^(.*\/|(openai|azure\w*):)?(ft:)?/, '');
  const layout = LAYOUTS.find(([pattern]) => pattern.test(name))?.[1];
  return {
    name,
    encoding: layout === 'gpt-4' ? 'cl100k_base' : 'o200k_base',
    layout: layout ?? 'gpt-4o',
    exact: layout !== undefined,
  };
}
