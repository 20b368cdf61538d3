import { basename } from '../../node.js';
import { ANY, matches } from '../glob.js';
import type { Arg, RunNeed } from '../need.js';

export interface CommandPattern {
  /** For allow rules: the command as it is written. */
  covers: (command: RunNeed) => boolean;
  /** For deny and ask rules: also other spellings of the same command. */
  catches: (command: RunNeed) => boolean;
  /** Whether the words that are not known yet could make it a command that is caught. */
  mayCatch: (command: RunNeed) => boolean;
}

// Words are matched as one string, so that `*` can span them. No command line can hold a NUL,
// and the other two are Unicode's noncharacters.
const GAP = '\0';
const STAR = '\uFDD0';
const UNKNOWN = '\uFDD1';

const WORD = /(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\s'"\\])+/gs;
const PIECE = /\\(.)|'([^']*)'|"((?:\\.|[^"\\])*)"|(.)/gs;

/** Gives the pattern, or how to mend it. */
export function readCommandPattern(source: string): CommandPattern | string {
  if (source.replace(WORD, '').trim() !== '') return 'close the quote, or put "\\" before it';
  const unquoted = source.replace(PIECE, '$4');
  if (/[|;&\n`]|\$\(/.test(unquoted))
    return 'commands are judged one by one; write a rule for each';
  if (/[<>]/.test(unquoted))
    return 'a redirect is judged by its path; use edit(glob) or read(glob)';

  const words = (source.match(WORD) ?? []).map(unquote);
  const exactly = wordsMatcher(words);
  // Other agents write `git push:*` for `git push *`. As a deny rule it must not match nothing.
  const last = words.at(-1) ?? '';
  const readings = [words];
  if (last.endsWith(`:${STAR}`)) readings.push([...words.slice(0, -1), last.slice(0, -2), STAR]);
  const loosely = readings.map(looseMatcher);

  return {
    covers: ({ env, words }) => exactly([...env, ...words].map(mask)),
    catches: ({ env, words }) =>
      exactly([...env, ...words].map(mask)) || loosely.some((test) => test(words.map(mask))),
    mayCatch: (command) => mayBecome(words, command.words),
  };
}

/** Writes a word so that a rule matches it and nothing else. */
export const quoteWord = (word: string): string =>
  /^[\w@%+=:,./^~-]+$/.test(word) ? word : `"${word.replace(/[\\"*]/g, '\\$&')}"`;

const mask = ({ text, known }: Arg) => (known ? text : UNKNOWN);
const isOption = (word: string) => /^-./.test(word);

function unquote(word: string): string {
  return word.replace(PIECE, (_, escaped?: string, single?: string, double?: string, bare = '') => {
    if (escaped !== undefined) return escaped;
    if (double === undefined) return (single ?? String(bare)).replaceAll('*', STAR);
    return double.replace(/\\([\\"*])|\*/g, (_, char?: string) => char ?? STAR);
  });
}

function wordsMatcher(words: string[]): (command: string[]) => boolean {
  const forms = words.length > 1 && words.at(-1) === STAR ? [words, words.slice(0, -1)] : [words];
  const patterns = forms.map((form) =>
    form
      .join(GAP)
      .split('')
      .map((char) => (char === STAR ? ANY : (other: string) => other === char)),
  );
  return (command) => patterns.some((pattern) => matches(pattern, command.join(GAP)));
}

/** Sees through the program's folder, options before a subcommand, and the order of options. */
function looseMatcher([program = '', ...rest]: string[]): (command: string[]) => boolean {
  const inOrder = wordsMatcher([basename(program), ...rest]);
  const operands = wordsMatcher([basename(program), ...rest.filter((word) => !isOption(word))]);
  const options = rest.filter(isOption).flatMap(splitOption);
  const wanted = options.map((option) => wordsMatcher([option]));

  return ([path, ...args]) => {
    if (path === undefined) return false;
    const given = args.filter(isOption).flatMap(splitOption);
    const hasOptions =
      wanted.length > 0 && wanted.every((test) => given.some((option) => test([option])));
    return subcommandStarts(path, args).some((start) => {
      const words = [basename(path), ...args.slice(start)];
      return inOrder(words) || (hasOptions && operands(words.filter((word) => !isOption(word))));
    });
  };
}

/** `-rf` is `-r` and `-f`; `--force=yes` is also `--force`. */
function splitOption(option: string): string[] {
  if (/^-[a-z]+$/i.test(option)) return [...option.slice(1)].map((letter) => `-${letter}`);
  return [...new Set([option, option.replace(/=.*/s, '')])];
}

const MAX_LEADING_OPTIONS = 64;
/** The options of git itself that are known to take no value. */
const GIT_FLAG =
  /^(-[pP]|--(paginate|bare|no-(pager|advice|lazy-fetch|optional-locks|replace-objects)|(literal|glob|noglob|icase)-pathspecs))$/;

/** Where a subcommand may start, not knowing which of the options before it take a value. */
function subcommandStarts(program: string, args: string[]): number[] {
  const isGit = basename(program) === 'git';
  const starts = [0];
  for (const [index, arg] of args.slice(0, MAX_LEADING_OPTIONS).entries()) {
    const previous = args[index - 1] ?? '';
    const mayBeValue =
      isOption(previous) && !previous.includes('=') && !(isGit && GIT_FLAG.test(previous));
    if (!isOption(arg) && !mayBeValue) break;
    starts.push(index + 1);
  }
  return starts;
}

function mayBecome(rule: string[], command: Arg[]): boolean {
  const firstUnknown = command.findIndex(({ known }) => !known);
  if (firstUnknown < 1) return false;
  const [program = '', ...args] = command.slice(0, firstUnknown).map(mask);
  const [name = '', ...operands] = rule.filter((word) => !isOption(word));
  return subcommandStarts(program, args).some((start) => {
    const given = args.slice(start).filter((word) => !isOption(word));
    const expected = [basename(name), ...operands.slice(0, given.length)];
    return wordsMatcher(expected)([basename(program), ...given]);
  });
}
