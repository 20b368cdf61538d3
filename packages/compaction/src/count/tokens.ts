import { profileOf } from './models.js';
import { Tokenizer } from './tokenizer.js';
import type { EncodingName } from './vocabulary.js';

const tokenizers: Partial<Record<EncodingName, Tokenizer>> = {};

/**
 * The number of tokens that tiktoken gives for `text`: by cl100k_base for GPT-4 and GPT-3.5, and by
 * o200k_base for any other model or none. Special tokens such as `<|endoftext|>` count as text.
 * The first call for a vocabulary reads it from the `tiktoken` package.
 */
export function countTokens(text: string, model?: string): number {
  if (typeof text !== 'string') {
    throw new TypeError(
      `countTokens takes a string, and was given ${text === null ? 'null' : typeof text}.`,
    );
  }
  if (text === '') return 0;
  const { encoding } = profileOf(model);
  return (tokenizers[encoding] ??= new Tokenizer(encoding)).count(text);
}

/** Whether `model` is known to use one of the two vocabularies. Other counts are estimates. */
export function hasExactTokenizer(model: string): boolean {
  return profileOf(model).exact;
}
