import { amountOf, defined, fieldsOf, itemsOf, textOf, type Fields } from '../../base/json.js';
import type { EffortLevel, Price, Traits } from '../model.js';

/** The entries of an answer to /models. */
export function entriesOf(listing: unknown): Fields[] {
  return itemsOf(fieldsOf(listing).data ?? listing);
}

/** Gemini lists `models/name`, and takes the name alone. */
export function idOf({ id }: Fields): string {
  return textOf(id).replace(/^models\//, '');
}

export function findEntry(entries: Fields[], name: string): Fields | undefined {
  const named = (wanted: string) =>
    entries.find((entry) => [entry.id, idOf(entry), entry.aliases].flat().includes(wanted));
  // OpenRouter takes routing suffixes such as `:nitro`.
  return named(name) ?? named(name.replace(/:\w+$/, ''));
}

/** The first of these values that can be the size of a window. */
export function firstWindow(...values: unknown[]): number | undefined {
  return values.map(amountOf).find((value) => Number.isInteger(value) && value !== 0);
}

/** Never `n_ctx_train`: what a model was trained on says nothing of what is loaded. */
export function windowIn(entry: Fields = {}): number | undefined {
  return firstWindow(
    fieldsOf(entry.meta).n_ctx,
    entry.max_model_len,
    entry.context_length,
    entry.context_window,
    entry.max_context_length,
    entry.max_input_tokens,
  );
}

/** What an entry says of its model, the window apart. */
export function traitsIn(entry: Fields = {}): Traits {
  const { image_input, vision, effort, thinking } = fieldsOf(entry.capabilities);
  const { adaptive, enabled, disabled } = fieldsOf(fieldsOf(thinking).types);
  const modalities = fieldsOf(entry.architecture).input_modalities;
  const levels = (['low', 'medium', 'high', 'xhigh', 'max'] as const).filter((level) =>
    supports(fieldsOf(effort)[level]),
  );
  const off: EffortLevel[] = supports(disabled) === false ? [] : ['off'];
  return defined({
    maxOutputTokens: firstWindow(
      fieldsOf(entry.top_provider).max_completion_tokens,
      entry.max_completion_tokens,
      entry.max_input_tokens && entry.max_tokens,
    ),
    efforts:
      supports(thinking) === false ? [] : levels.length > 0 ? [...off, ...levels] : undefined,
    thinksByBudget: supports(enabled) === undefined ? undefined : !supports(adaptive),
    vision: Array.isArray(modalities)
      ? modalities.includes('image')
      : supports(image_input ?? vision),
    price: priceIn(entry),
  });
}

/** Mistral says `true`, and Anthropic `{ supported: true }`. */
function supports(capability: unknown): boolean | undefined {
  const answer = fieldsOf(capability).supported ?? capability;
  return typeof answer === 'boolean' ? answer : undefined;
}

/** OpenRouter gives dollars a token, as strings; -1 means that the price varies. */
function priceIn(entry: Fields = {}): Price | undefined {
  const { prompt, completion, input_cache_read, input_cache_write } = fieldsOf(entry.pricing);
  const [input, output, cachedInput, cacheWrite] = [
    prompt,
    completion,
    input_cache_read,
    input_cache_write,
  ].map((price) => amountOf(Number((parseFloat(textOf(price)) * 1e6).toPrecision(12))));
  if (input === undefined || output === undefined) return undefined;
  return { input, output, ...defined({ cachedInput, cacheWrite }) };
}
