import { amountOf, fieldsOf, itemsOf, textOf, type Fields } from '../json.js';
import type { Price } from '../model.js';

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

/** OpenRouter gives dollars a token, as strings; -1 means that the price varies. */
export function priceIn(entry: Fields = {}): Price | undefined {
  const { prompt, completion, input_cache_read } = fieldsOf(entry.pricing);
  const [input, output, cachedInput] = [prompt, completion, input_cache_read].map((price) =>
    amountOf(Number((parseFloat(textOf(price)) * 1e6).toPrecision(12))),
  );
  if (input === undefined || output === undefined) return undefined;
  return { input, output, ...(cachedInput !== undefined && { cachedInput }) };
}
