import type { Arg } from '../need.js';

/** The options that a program is known to take harmlessly. Any other is `unlisted`. */
export interface OptionSpec {
  /** As for getopt: letters, with `:` after one that takes a value. */
  short?: string;
  /** Names between spaces, with `=` after one whose value may be the next word. */
  long?: string;
}

export interface Parsed {
  options: { name: string; value?: string }[];
  operands: Arg[];
  unlisted: boolean;
}

/** With `leading`, options end at the first operand, as for a program that runs another. */
export function parseOptions(args: readonly Arg[], spec: OptionSpec, leading = false): Parsed {
  const { short = '', long = '' } = spec;
  const names = long.split(' ');
  const parsed: Parsed = { options: [], operands: [], unlisted: false };
  let ended = false;

  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as Arg;
    const nextWord = () => {
      const next = args[++index];
      // Unquoted, a value that is not known may be several words.
      if (next && !next.known) parsed.operands.push(next);
      return next?.text;
    };
    if (ended || !arg.known || !/^-./s.test(arg.text)) {
      parsed.operands.push(arg);
      ended ||= leading;
    } else if (arg.text === '--') {
      ended = true;
    } else if (arg.text.startsWith('--')) {
      const [, name = '', value] = /^--([^=]*)(?:=(.*))?$/s.exec(arg.text) ?? [];
      const takesValue = names.includes(`${name}=`);
      parsed.unlisted ||= !takesValue && !names.includes(name);
      parsed.options.push({ name, value: value ?? (takesValue ? nextWord() : undefined) });
    } else {
      for (let at = 1; at < arg.text.length; at++) {
        const name = arg.text.charAt(at);
        parsed.unlisted ||= !short.includes(name);
        const takesValue = short.includes(`${name}:`);
        const value = takesValue ? arg.text.slice(at + 1) || nextWord() : undefined;
        parsed.options.push({ name, value });
        if (takesValue) break;
      }
    }
  }
  return parsed;
}

export const has = ({ options }: Parsed, ...names: string[]): boolean =>
  options.some(({ name }) => names.includes(name));

export const valuesOf = ({ options }: Parsed, ...names: string[]): string[] =>
  options.flatMap(({ name, value }) =>
    names.includes(name) && value !== undefined ? [value] : [],
  );

export const literal = (text: string): Arg => ({ text, known: true });
