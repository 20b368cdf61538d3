import { resolve } from '../../node.js';
import { expandBraces, nameMatcher } from '../glob.js';
import type { Tree } from '../need.js';
import { type Effects, type Program, reads } from './effects.js';
import { has, literal, type Parsed, parseOptions, valuesOf } from './options.js';

const SHARED =
  'regexp= file= max-count= context= after-context= before-context= line-number ignore-case ' +
  'invert-match word-regexp fixed-strings count files-with-matches files-without-match ' +
  'only-matching with-filename no-filename quiet text line-buffered';

const GREP = {
  short: '0123456789abcEFGhHiIlLnoPqrRsvwxzZe:f:m:A:B:C:',
  long: `${SHARED} color recursive extended-regexp perl-regexp include= exclude= exclude-dir=`,
};

const RIPGREP = {
  short: '.0abcFHiIlLnNoPqsSuUvwxe:f:g:m:r:t:T:A:B:C:M:',
  long:
    `${SHARED} color= glob= type= type-not= max-depth= max-columns= sort= replace= files ` +
    'heading no-heading hidden no-ignore follow smart-case multiline pcre2 column json vimgrep',
};

/** The first operand is the pattern, unless an option gave it. */
function search(parsed: Parsed, searchesHere: boolean, tree: Tree): Effects {
  const [first, ...rest] = parsed.operands;
  const allPaths = has(parsed, 'e', 'regexp', 'f', 'file', 'files') || first?.known === false;
  const paths = allPaths ? [...parsed.operands] : rest;
  if (searchesHere && paths.length === 0) paths.push(literal('.'));
  // After an unlisted option there is no telling which words are paths, or what is skipped.
  const atWorst = parsed.unlisted ? [...paths, literal('.')] : [];
  const manner = (tree: Tree) => (has(parsed, 'files') ? { namesOnly: true } : { tree });
  return {
    readOnly: !parsed.unlisted,
    paths: [
      ...reads(paths, manner(tree)),
      ...reads(atWorst, manner({ followLinks: true, doubtful: true })),
      ...reads(valuesOf(parsed, 'f', 'file').map(literal)),
    ],
  };
}

function anyOf(globs: string[]): (name: string) => boolean {
  const tests = globs.map(nameMatcher);
  return (name) => tests.some((test) => test(name));
}

const grep: Program = (args) => {
  const parsed = parseOptions(args, GREP);
  const [includes, excludes] = [valuesOf(parsed, 'include'), valuesOf(parsed, 'exclude')];
  const [included, excluded] = [anyOf(includes), anyOf(excludes)];
  const excludedFolder = anyOf(valuesOf(parsed, 'exclude-dir'));
  // When both are given, their order decides what becomes of a file that matches neither.
  const firstFilter = parsed.options.find(({ name }) => name === 'include' || name === 'exclude');
  const skipsFile = (name: string) =>
    !included(name) && (firstFilter?.name === 'include' || excluded(name));

  return search(parsed, has(parsed, 'r', 'R', 'recursive'), {
    followLinks: has(parsed, 'R'),
    skips: (name, isFolder) => (isFolder ? excludedFolder(name) : skipsFile(name)),
  });
};

/** What an `rg` glob such as `!name`, `!name/` or `!name/**` leaves out, given the globs after it. */
function exclusion(glob: string, later: string[], anchor?: string): Tree['skips'] {
  const [, anyDepth, name, end] = /^!(\*\*\/)?([^/]+)(\/|\/\*\*)?$/.exec(glob) ?? [];
  // With `/**` the folder is still entered, so a later glob can select a file in it.
  if (!name || (end === '/**' && later.some((other) => !other.startsWith('!')))) return undefined;
  const matches = nameMatcher(name);
  const isAnchored = end === '/**' && !anyDepth;
  return (entry, isFolder, parent) =>
    matches(entry) && (isFolder || !end) && (!isAnchored || parent === anchor);
}

const ripgrep: Program = (args, { piped, cwd }) => {
  const parsed = parseOptions(args, RIPGREP);
  const globs = valuesOf(parsed, 'g', 'glob').flatMap((glob) => expandBraces(glob) ?? ['*']);
  const includes = globs.filter((glob) => !glob.startsWith('!'));
  const included = anyOf(includes.map((glob) => glob.split('/').at(-1) || '*'));
  // `name/**` is matched from the working folder, against paths as they are spelt.
  const anchor = parsed.operands.some(({ text }) => text.includes('../') || text.endsWith('..'))
    ? undefined
    : resolve(cwd);
  const exclusions = globs.flatMap((glob, i) => exclusion(glob, globs.slice(i + 1), anchor) ?? []);
  // A glob or a type that matches a hidden file selects it, and the shell types match `.env`.
  const seesHidden =
    has(parsed, '.', 'hidden', 'u') || valuesOf(parsed, 't', 'type').some((t) => /sh|all/.test(t));

  return search(parsed, !piped, {
    followLinks: has(parsed, 'L', 'follow'),
    skips: (name, isFolder, parent) => {
      if (included(name)) return false;
      if (includes.length > 0 && !isFolder) return true;
      if (exclusions.some((skips) => skips(name, isFolder, parent))) return true;
      return name.startsWith('.') && !seesHidden;
    },
  });
};

export const SEARCHERS: Record<string, Program> = { grep, egrep: grep, fgrep: grep, rg: ripgrep };
