import { from } from '../disk.js';
import { hasWildcard } from '../glob.js';
import type { Arg } from '../need.js';
import { edits, type Effects, type Program, reads } from './effects.js';
import { has, literal, type OptionSpec, parseOptions, valuesOf } from './options.js';

const SUMMARIES = ['stat', 'shortstat', 'numstat', 'name-only', 'name-status'];

const HISTORY = {
  short: '0123456789bMpsuUwzn:G:S:',
  long:
    `${SUMMARIES.join(' ')} cached staged patch no-patch unified word-diff check color no-color ` +
    'quiet exit-code no-ext-diff diff-filter= oneline graph decorate all follow reverse merges no-merges ' +
    'first-parent format pretty abbrev-commit date= since= until= author= grep= max-count=',
};

/** The subcommands that only read, with their harmless options. */
const READING = new Map<string, OptionSpec>([
  ['status', { short: 'absuzlno', long: 'short branch porcelain untracked-files ignored' }],
  ['diff', HISTORY],
  ['log', HISTORY],
  ['show', HISTORY],
  ['blame', { short: 'elswL:' }],
  ['grep', { short: 'cEFhiIlLnPvwe:A:B:C:', long: 'line-number ignore-case count cached' }],
  ['ls-files', { short: 'cdmosz', long: 'cached modified others exclude-standard' }],
  ['rev-parse', { long: 'abbrev-ref short verify show-toplevel git-dir is-inside-work-tree' }],
  ['rev-list', { short: 'n:', long: 'all count left-right max-count=' }],
  ['merge-base', { long: 'is-ancestor' }],
  ['ls-tree', { short: 'dlrt', long: 'name-only' }],
  ['describe', { long: 'tags always abbrev' }],
  ['branch', { short: 'arv', long: 'all list show-current' }],
  ['tag', { short: 'l', long: 'list sort=' }],
  ['remote', { short: 'v' }],
]);
/** With no operand these list; `git branch NAME` makes a branch. */
const LISTING = /^(branch|tag|remote)$/;

export const git: Program = (args) => {
  const global = parseOptions(args, { short: 'PC:c:', long: 'no-pager' }, true);
  const [subcommand, ...rest] = global.operands;
  const folder = valuesOf(global, 'C').reduce((outer, inner) => from(outer, inner), '.');
  const { readOnly, paths = [] } = subcommandEffects(subcommand?.text ?? '', rest);
  return {
    readOnly: readOnly && !global.unlisted && !has(global, 'c'),
    paths: [...reads([literal('.')], { namesOnly: true }), ...paths].map((use) => ({
      ...use,
      arg: use.arg.known ? literal(from(folder, use.arg.text)) : use.arg,
    })),
  };
};

function subcommandEffects(name: string, args: Arg[]): Effects {
  if (name === 'stash') return { readOnly: args.length === 1 && args[0]?.text === 'list' };
  const spec = READING.get(name);
  if (!spec) return {};
  const parsed = parseOptions(args, spec);
  const changes = LISTING.test(name) && parsed.operands.length > 0 && !has(parsed, 'l', 'list');
  const readOnly = !parsed.unlisted && !changes;
  const outputs = edits(valuesOf(parsed, 'output').map(literal));

  const patch =
    (spec === HISTORY && has(parsed, 'p', 'u', 'U', 'patch', 'unified', 'word-diff', 'check')) ||
    parsed.operands.some(({ text }) => text.includes(':'));
  const showsContent =
    patch || (/^(diff|show|blame|grep)$/.test(name) && !has(parsed, 's', 'no-patch', ...SUMMARIES));
  if (!showsContent && name !== 'blame' && name !== 'grep') return { readOnly, paths: outputs };

  // A revision passes for a path that does not exist; `HEAD:.env` names one that does.
  const operands = parsed.operands.slice(name === 'grep' && !has(parsed, 'e') ? 1 : 0);
  const named = operands.map((arg) => ({ ...arg, text: arg.text.replace(/^.*:/s, '') }));
  const separator = args.findIndex(({ text }) => text === '--');
  const narrowed =
    name === 'blame' ||
    (separator >= 0 &&
      separator < args.length - 1 &&
      !operands.some(({ text }) => hasWildcard(text) || text.startsWith(':')));
  // Given two paths outside a repository, `git diff` compares them as `diff -r` does.
  const anyFile = parsed.unlisted || (name === 'diff' && separator < 0 && named.length === 2);
  return {
    readOnly,
    paths: [
      ...reads(named, { tree: { trackedOnly: !anyFile } }),
      ...reads(narrowed ? [] : [literal('.')], { tree: { trackedOnly: true } }),
      ...outputs,
    ],
  };
}
