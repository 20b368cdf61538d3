import type { Choice } from '../widgets/choice-list.js';
import { usage, type SlashCommand } from './slash-commands.js';

const MAX_FILES = 50;

/** A name that is typed in full comes first, so that `/mode` is not taken for `/model`. */
export function completeCommand(typed: string, commands: readonly SlashCommand[]): Choice[] {
  return commands
    .map((command) => ({ value: `/${command.name}`, label: usage(command), detail: command.about }))
    .filter(({ value }) => value.startsWith(typed))
    .sort((a, b) => Number(b.value === typed) - Number(a.value === typed));
}

/** The next part of each path that begins with `prefix`, as a shell offers them. */
export function completePath(prefix: string, paths: readonly string[]): Choice[] {
  const nextParts = paths
    .filter((path) => path.startsWith(prefix) && path !== prefix)
    .map((path) => path.slice(0, path.indexOf('/', prefix.length) + 1 || undefined));
  return [...new Set(nextParts)].sort().map((path) => ({ value: path, label: path }));
}

export function commonStart([first = '', ...others]: string[]): string {
  const letters = [...first];
  while (others.some((other) => !other.startsWith(letters.join('')))) letters.pop();
  return letters.join('');
}

/** The best matches first: the start of a name, then part of a path, then scattered letters. */
export function completeFile(query: string, files: readonly string[]): Choice[] {
  const wanted = query.toLowerCase();
  return files
    .map((path) => ({ path, rank: rank(path.toLowerCase(), wanted) }))
    .filter((match) => match.rank < Infinity)
    .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length)
    .slice(0, MAX_FILES)
    .map(({ path }) => ({ value: /\s/.test(path) ? `@"${path}"` : `@${path}`, label: path }));
}

function rank(path: string, query: string): number {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (name.startsWith(query) || path.startsWith(query)) return 0;
  if (name.includes(query)) return 1;
  if (path.includes(query)) return 2;
  let at = 0;
  for (const letter of query) {
    at = path.indexOf(letter, at) + 1;
    if (at === 0) return Infinity;
  }
  return 3;
}
