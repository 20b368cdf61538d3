import { basename, relative, sep } from 'node:path';
import { isWithin } from '../disk.js';
import { escapeGlob } from '../glob.js';
import type { Arg, RunNeed } from '../need.js';
import { quoteWord } from './command-pattern.js';

const set = (names: string) => new Set(names.split(' '));

/** One use of these is much like the next, whatever the arguments. */
const UNIFORM = set(
  'echo mkdir touch cp mv tee pytest jest vitest mocha tsc eslint prettier ruff mypy black rspec',
);
/** One use of these says nothing about the next. */
const DELICATE = set(
  'rm dd chmod chown kill pkill sudo doas su ssh scp rsync curl wget env xargs find sed awk ' +
    'sort uniq rg grep eval export watch',
);
/** The word after one of these names what is run. */
const LAUNCHERS = set('run run-script exec x dlx compose -m');

/** The rule that "always" offers: the program and its subcommand, with any arguments. */
export function commandFamily(command: RunNeed): string {
  const { env, words } = command;
  const program = basename(words[0]?.text ?? '');
  if (DELICATE.has(program)) return exactCommand(command);

  const length = UNIFORM.has(program) ? 1 : LAUNCHERS.has(words[1]?.text ?? '') ? 3 : 2;
  const head = words.slice(0, length);
  const named = head.length === length && !head.at(-1)?.text.startsWith('-');
  return named ? commandRule([...env, ...head], true) : exactCommand(command);
}

export const exactCommand = ({ env, words }: RunNeed): string =>
  commandRule([...env, ...words], false);

function commandRule(words: Arg[], open: boolean): string {
  const parts = words.map(({ text, known }) => (known ? quoteWord(text) : '*'));
  if (open && parts.at(-1) !== '*') parts.push('*');
  return `bash(${parts.join(' ')})`;
}

/** The rule for one path, and for what lies below it. */
export function exactPath(kind: 'read' | 'edit', path: string, workspace: string): string {
  const inside = isWithin(workspace, path);
  const spelt = (inside ? relative(workspace, path) : path).split(sep).join('/');
  // A bare name would match at any depth, and a leading `~` or `!` would mean something else.
  const prefix = inside && !/^[\w.].*\//.test(spelt) ? './' : '';
  return `${kind}(${prefix}${escapeGlob(spelt).replace(/\s$/, '[$&]')})`;
}
