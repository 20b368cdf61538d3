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
  // After an unlisted option there is no telling which words are paths.
  if (parsed.unlisted || (searchesHere && paths.length === 0)) paths.push(literal('.'));
  return {
    readOnly: !parsed.unlisted,
    paths: [
      ...reads(paths, has(parsed, 'files') ? { namesOnly: true } : { tree }),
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
    followLinks: has(parsed, 'R') || parsed.unlisted,
    skips: (name, isFolder) =>
      !parsed.unlisted && (isFolder ? excludedFolder(name) : skipsFile(name)),
  });
};

const ripgrep: Program = (args, { piped }) => {
  const parsed = parseOptions(args, RIPGREP);
  const globs = valuesOf(parsed, 'g', 'glob').flatMap((glob) => expandBraces(glob) ?? ['*']);
  const includes = globs.filter((glob) => !glob.startsWith('!'));
  const included = anyOf(includes.map((glob) => glob.split('/').at(-1) || '*'));
  const excludes = globs.filter((glob) => glob.startsWith('!'));
  const excluded = anyOf(excludes.map((glob) => glob.slice(1).replace(/\/\*\*$/, '')));
  // A glob or a type that matches a hidden file selects it, and the shell types match `.env`.
  const seesHidden =
    has(parsed, '.', 'hidden', 'u') || valuesOf(parsed, 't', 'type').some((t) => /sh|all/.test(t));

  return search(parsed, !piped, {
    followLinks: has(parsed, 'L', 'follow') || parsed.unlisted,
    skips: (name, isFolder) => {
      if (parsed.unlisted || included(name)) return false;
      if (excluded(name) || (includes.length > 0 && !isFolder)) return true;
      return name.startsWith('.') && !seesHidden;
    },
  });
};

export const SEARCHERS: Record<string, Program> = { grep, egrep: grep, fgrep: grep, rg: ripgrep };
