import type { CommandArgument, WordPart } from 'unbash';
import { homedir } from '../../node.js';
import { entries, exists, from } from '../disk.js';
import { escapeGlob, expandBraces, hasWildcard, nameMatcher, unescapeGlob } from '../glob.js';
import type { Arg } from '../need.js';

const MAX_MATCHES = 5000;

/** Some small number, and which one makes no difference to a verdict. */
export const EXIT_STATUS = /^\$(\?|\{PIPESTATUS\[\d\]\})$/;

/** The arguments that the shell would make of a word: quotes, `~`, braces and globs. */
export function expand(word: CommandArgument, cwd: string): Arg[] {
  const notKnown = [{ text: word.text, known: false }];
  if (word.type === 'Assignment') {
    const { value } = word;
    const glob = value.type === 'Word' ? toGlob(value.parts, value.value) : undefined;
    if (glob === undefined || word.append) return notKnown;
    return [{ text: `${word.name}=${unescapeGlob(glob)}`, known: true }];
  }

  let glob = toGlob(word.parts, word.value);
  if (glob !== undefined && word.text.startsWith('~')) {
    glob = /^~(\/|$)/.test(word.text) ? escapeGlob(homedir()) + glob.slice(1) : undefined;
  }
  const globs = glob === undefined || glob.includes('\0') ? undefined : expandBraces(glob);
  const texts = globs
    ?.filter((alternative) => alternative !== '' || globs.length === 1)
    .flatMap((alternative) => expandGlob(alternative, cwd));
  if (!texts?.every((text) => text !== undefined)) return notKnown;
  return texts.map((text) => ({ text, known: true }));
}

/** The word as a glob in which all that was quoted is escaped; undefined if it is not known. */
function toGlob(parts: readonly WordPart[] | undefined, value: string): string | undefined {
  const globs = parts?.map(partToGlob) ?? [escapeGlob(value)];
  return globs.includes(undefined) ? undefined : globs.join('');
}

function partToGlob(part: WordPart): string | undefined {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return escapeGlob(part.value);
    case 'DoubleQuoted':
      return toGlob(part.parts, '');
    case 'Glob':
    case 'BraceExpansion':
      return /[$`'"~]|\.\./.test(part.text) ? undefined : part.text;
    case 'SimpleExpansion':
    case 'ParameterExpansion':
      return EXIT_STATUS.test(part.text) ? escapeGlob(part.text) : undefined;
    default:
      return undefined;
  }
}

/** As bash does by default: `*` skips dotfiles, and a glob that matches nothing stays as it is. */
function expandGlob(glob: string, cwd: string): (string | undefined)[] {
  if (!hasWildcard(glob)) return [unescapeGlob(glob)];
  let paths = [''];
  for (const [index, segment] of glob.split('/').entries()) {
    const prefixes = index === 0 ? paths : paths.map((path) => `${path}/`);
    paths = prefixes.flatMap((prefix) =>
      namesMatching(segment, from(cwd, prefix)).map((name) => prefix + name),
    );
    if (paths.length > MAX_MATCHES) return [undefined];
  }
  const found = paths.filter((path) => exists(from(cwd, path))).sort();
  return found.length > 0 ? found : [unescapeGlob(glob)];
}

function namesMatching(segment: string, folder: string): string[] {
  if (!hasWildcard(segment)) return [unescapeGlob(segment)];
  // In sh, and in bash before 5.2, `.*` matches `..` too.
  return ['..', ...entries(folder).map(({ name }) => name)]
    .filter((name) => segment.startsWith('.') || !name.startsWith('.'))
    .filter(nameMatcher(segment));
}
