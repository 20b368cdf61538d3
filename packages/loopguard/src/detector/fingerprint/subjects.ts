import type { Arguments } from './arguments.js';
import { hash } from './hash.js';
import { textOf } from './serialize.js';

/** Longer arguments are a script or a document, and not a question that could be reworded. */
const MAX_LENGTH = 600;
const MAX_SUBJECTS = 24;

const WORD = /[\p{L}\p{N}_]+/gu;
const POSITION = /^(?:offset|limit|skip|page|(?:start|end|max|num)\w*|\w*(?:lines?|range))$/;
/** A short option with its number, as in `-n 20`, `-mtime +30` or `-n '1,50p'`. */
const SETTING = /(?<!\S)-[a-z]+(?:\s*['"]?[+-]?\d[\d,]*[a-z]?\b(?![./-]))?/gi;

/**
 * What a call is about: the words of its arguments. To a call that only looks, options and
 * positions are mere settings. Null if there are too many words to compare.
 */
export function subjectsOf({ path, fields }: Arguments, onlyLooks: boolean): number[] | null {
  const named = [...fields].filter(([name]) => !(onlyLooks && POSITION.test(name)));
  const text = [path, ...named.map(([, value]) => textOf(value))].join(' ');
  if (text.length > MAX_LENGTH) return null;
  const words = new Set((onlyLooks ? text.replace(SETTING, ' ') : text).match(WORD));
  return words.size > MAX_SUBJECTS ? null : [...words].map((word) => hash(word) & 0xffffff);
}

/** An error without the words that it quotes from the call: "no file a" reads as "no file b". */
export function withoutEcho(error: string, tool: string, { path, fields }: Arguments): string {
  if (error.length > MAX_LENGTH) return error;
  const args = [tool, path, ...fields.values()].map((value) => textOf(value).slice(0, MAX_LENGTH));
  const echoed = new Set(args.join(' ').match(WORD));
  return (error.match(WORD) ?? []).filter((word) => !echoed.has(word)).join(' ');
}
