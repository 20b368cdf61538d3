import type { Arguments } from './arguments.js';
import { hash, type Hash } from './hash.js';
import { textOf } from './serialize.js';

/** Longer arguments are a script or a document, and not a question that could be reworded. */
const MAX_LENGTH = 600;
const MAX_SUBJECTS = 40;
/** Enough to see past the advice that some tools print below every screen. */
const SCREEN_WORDS = 64;
const MAX_NAMES = 400;

const WORD = /[\p{L}\p{N}_]+/gu;
const POSITION = /^(?:offset|limit|skip|page|(?:start|end|max|num)\w*|\w*(?:lines?|range))$/;
/** A short option with its number, as in `-n 20`, `-mtime +30` or `-n '1,50p'`; a column's number. */
const SETTING = /(?<!\S)-[a-z]+(?:\s*['"]?[+-]?\d[\d,]*[a-z]?\b(?![./-]))?|\$\d+/gi;
/** A name, a path or a number, but not an option. */
const OPERAND = /(?<![\w-])[\p{L}\p{N}_./~*][\p{L}\p{N}_./~*:-]*/gu;
/** A shell, a debugger or an interpreter that is ready. A lone `>` is a shell that wants more. */
const PROMPT = /(?:[$#%]|[^\s>]>|>>>|\(\w+\))$/;

const keyOf = (word: string) => hash(word) & 0xffffff;
const keysOf = (words: readonly string[] | null) => [...new Set(words)].map(keyOf);

/** How a call is put, for telling a question that is asked again from the next one of a batch. */
export interface Wording {
  /** What it is about: its words. To a call that only looks, options and positions are settings. */
  subjects: number[];
  /** Its options and punctuation. The calls of a batch all have one form. */
  form: Hash;
}

/** Undefined if there are too many words to compare. */
export function wordingOf({ path, fields }: Arguments, onlyLooks: boolean): Wording | undefined {
  const named = [...fields].filter(([name]) => !(onlyLooks && POSITION.test(name)));
  const text = [path, ...named.map(([, value]) => textOf(value))].join(' ');
  if (text.length > MAX_LENGTH) return undefined;
  const subjects = keysOf((onlyLooks ? text.replace(SETTING, ' ') : text).match(WORD));
  if (subjects.length > MAX_SUBJECTS) return undefined;
  return { subjects, form: hash(text.replace(OPERAND, '').replaceAll(' ', '')) };
}

/** The words of a user's message, comparable with a call's subjects. */
export const namesIn = (message: string): number[] =>
  keysOf(message.slice(0, 20 * MAX_NAMES).match(WORD)).slice(0, MAX_NAMES);

/**
 * The last words on a terminal that has not come back to a prompt. Numbers are left out, as a
 * stuck screen may still count seconds or keys, and so are the letters of `^C` and its like.
 */
export function screenOf(text: string): number[] | null {
  if (PROMPT.test(text.slice(-20))) return null;
  const words = text.slice(-20 * SCREEN_WORDS).match(WORD) ?? [];
  return keysOf(words.filter((word) => /^\D{2,}$/.test(word)).slice(-SCREEN_WORDS));
}

/** An error without the words that it quotes from the call: "no file a" reads as "no file b". */
export function withoutEcho(error: string, tool: string, { path, fields }: Arguments): string {
  if (error.length > MAX_LENGTH) return error;
  const args = [tool, path, ...fields.values()].map((value) => textOf(value).slice(0, MAX_LENGTH));
  const echoed = new Set(args.join(' ').match(WORD));
  return (error.match(WORD) ?? []).filter((word) => !echoed.has(word)).join(' ');
}

/** Equal for calls that differ only in their numbers, and get one result but for those numbers. */
export function templateOf(asked: string, result: string): Hash {
  const numbers = new Set(asked.match(/\d+/g));
  const answer = result.replace(/\d+/g, (number) => (numbers.has(number) ? '' : number));
  return hash(answer, hash(asked.replace(/\d+/g, '')));
}
