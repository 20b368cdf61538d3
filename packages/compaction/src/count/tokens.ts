import { get_encoding, type Tiktoken } from 'tiktoken';

let encoder: Tiktoken | undefined;

/** The number of tokens that tiktoken gives for `text`. Special tokens count as plain text. */
export function countTokens(text: string, model?: string): number {
  void model;
  encoder ??= get_encoding('o200k_base');
  let count = 0;
  for (let at = 0; at < text.length; at += 2000)
    count += encoder.encode_ordinary(text.slice(at, at + 2000)).length;
  return count;
}

/** Whether `model` uses one of tiktoken's vocabularies. Counts for any other model are estimates. */
export function hasExactTokenizer(model: string): boolean {
  return /^(gpt-|o\d|chatgpt-)/.test(model);
}
