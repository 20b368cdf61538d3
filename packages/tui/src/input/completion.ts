import type { Choice } from '../widgets/choice-list.js';
import { SLASH_COMMANDS, usage } from './slash-commands.js';

const MAX_FILES = 50;

export function completeCommand(typed: string): Choice[] {
  return SLASH_COMMANDS.filter(({ name }) => `/${name}`.startsWith(typed)).map((command) => ({
    value: `/${command.name}`,
    label: usage(command),
    detail: command.about,
  }));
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
