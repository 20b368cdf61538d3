import { get_encoding } from 'tiktoken';

const MAX_KEPT = 5000;

const o200k = get_encoding('o200k_base');
/** Tests send the same prompts and pages again and again. @type {Map<string, number>} */
const counts = new Map();

/** @param {string} text */
export function count(text) {
  if (counts.size > MAX_KEPT) counts.clear();
  const tokens = counts.get(text) ?? o200k.encode_ordinary(text).length;
  counts.set(text, tokens);
  return tokens;
}
