import { basename, relative, sep } from '../../node.js';
import { isWithin } from '../disk.js';
import { escapeGlob } from '../glob.js';
import type { Arg, RunNeed } from '../need.js';
import { quoteWord } from './command-pattern.js';

const set = (names: string) => new Set(names.split(' '));

/** One use of these is much like the next, whatever the arguments. */
const UNIFORM = set(
  'echo seq mkdir touch cp mv tee pytest jest vitest mocha tsc eslint prettier ruff mypy black rspec jq',
);
/** One use of these says nothing about the next. */
const DELICATE = set(
  'rm dd chmod chown kill pkill sudo doas su ssh scp rsync curl wget env xargs find sed awk ' +
    'sort uniq rg grep eval export watch',
);
/** The same holds for these subcommands of git. */
const DELICATE_GIT = set('config reset clean');
/** The word after one of these names what is run. */
const LAUNCHERS = set('run run-script exec x dlx compose -m');

/** Options that commonly come before a subcommand, with how many words each takes up. */
const LEADING = new Map([
  ...[...set('-y --yes -q --quiet --silent --no-pager')].map((name) => [name, 1] as const),
  ...[...set('-C -w --workspace --filter --prefix --cwd')].map((name) => [name, 2] as const),
]);

/** The rule that "always" offers: the program and its subcommand, with any arguments. */
export function commandFamily(command: RunNeed): string {
  const { env, words } = command;
  const program = basename(words[0]?.text ?? '');
  const word = (index: number) => words[index]?.text ?? '';
  let at = 1;
  while (LEADING.has(word(at))) at += LEADING.get(word(at)) ?? 1;
  const delicate = DELICATE.has(program) || (program === 'git' && DELICATE_GIT.has(word(at)));
  if (delicate) return exactCommand(command);

  const length = UNIFORM.has(program) ? 1 : at + (LAUNCHERS.has(word(at)) ? 2 : 1);
  const head = words.slice(0, length);
  const named = head.length === length && !/^-(?!-test$)/.test(word(length - 1));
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
