import { isAbsolute, platform, resolve, sep } from '../../node.js';
import { expandHome, isWithin, realPath } from '../disk.js';
import { ANY, expandBraces, hasWildcard, matches, nameMatcher, unescapeGlob } from '../glob.js';

/** Both tests take an absolute, normalised path. A glob that matches a folder covers its content. */
export interface PathPattern {
  /** For allow rules: a relative glob stays inside the workspace. */
  covers: (path: string) => boolean;
  /** For deny and ask rules: also where the glob's folder leads, and a bare name anywhere. */
  catches: (path: string) => boolean;
  /** The folders, or files, that it spells out before any wildcard. */
  roots: string[];
}

const IGNORES_CASE = platform === 'darwin' || platform === 'win32';
const fold = (text: string) => (IGNORES_CASE ? text.toLowerCase() : text);

/** Gives the pattern, or how to mend it. */
export function readPathPattern(glob: string, workspace: string): PathPattern | string {
  if (glob.startsWith('!')) return 'a glob cannot be negated; put the exception in a stricter list';
  const bare = glob.replace(/\\./gs, '');
  if (bare.endsWith('\\')) return 'separate folders with "/"';
  if (/\[[^\]]*$|\{[^}]*$/.test(bare)) return 'close the bracket, or put "\\" before it';
  if (/[*?].*\/\.\.(\/|$)/.test(bare)) return 'put ".." before any wildcard';

  const patterns = expandBraces(glob)?.map((alternative) => compile(alternative, workspace));
  if (!patterns) return 'use fewer alternatives in braces';
  return {
    covers: (path) => patterns.some(({ covers }) => covers(path)),
    catches: (path) => patterns.some(({ catches }) => catches(path)),
    roots: patterns.flatMap(({ roots }) => roots),
  };
}

/** Splits a glob into the folder that it spells out and the segments from its first wildcard on. */
export function splitGlob(glob: string): { folder: string; rest: string[] } {
  const segments = glob.split('/');
  const first = segments.findIndex(hasWildcard);
  const rest = first < 0 ? [] : segments.splice(first);
  const folder = unescapeGlob(segments.join('/')) || (glob.startsWith('/') ? '/' : '.');
  return { folder, rest: rest.filter((segment) => segment !== '' && segment !== '.') };
}

function compile(glob: string, workspace: string): PathPattern {
  const name = glob.replace(/\/$/, '');
  if (!name.includes('/') && !['', '.', '..', '~'].includes(name)) {
    const anywhere = segmentMatcher(['**', fold(name)]);
    const covers = below(workspace, ['**', name]);
    const inside = below(fold(workspace), ['**', fold(name)]);
    return {
      covers,
      roots: [workspace],
      catches: (path) =>
        isWithin(workspace, path) ? inside(fold(path)) : anywhere(fold(path).split(sep)),
    };
  }

  const { folder, rest } = splitGlob(glob);
  const spelt = glob.startsWith('~') ? expandHome(folder) : folder;
  const root = resolve(workspace, spelt);
  const real = realPath(root);
  const either = [...new Set([root, real])].map((top) => below(fold(top), rest.map(fold)));
  // `edit(out/**)` is no leave to follow `out` out of the workspace, if it is a link.
  const leaves = !isAbsolute(spelt) && isWithin(workspace, root) && !isWithin(workspace, real);
  return {
    covers: below(leaves ? root : real, rest),
    catches: (path) => either.some((test) => test(fold(path))),
    roots: [root],
  };
}

function below(root: string, segments: string[]): (path: string) => boolean {
  const test = segmentMatcher(segments);
  return (path) => isWithin(root, path) && test(path.slice(root.length).split(sep).filter(Boolean));
}

function segmentMatcher(segments: string[]): (names: string[]) => boolean {
  const pattern = [...segments, '**'].map((glob) => (glob === '**' ? ANY : nameMatcher(glob)));
  return (names) => matches(pattern, names);
}
