// Names that a model cannot tell apart, or cannot type: macOS puts U+202F before the "PM" in the
// name of a screenshot, and keeps accents apart from their letters.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { likelySpelling } from '../base/spelling.js';
import { withPlainPunctuation } from './text-file.js';

const MAX_PATH = 1024;

export const lookOf = (name: string) => withPlainPunctuation(name).replace(/\s/g, ' ');

/** The absolute path, with each missing part replaced by the one entry that looks just like it. */
export function respell(path: string): string {
  if (path.length > MAX_PATH || existsSync(path) || path === dirname(path)) return path;
  const [folder, name] = [respell(dirname(path)), basename(path)];
  const twins = namesIn(folder).filter((entry) => lookOf(entry) === lookOf(name));
  return join(folder, (twins.length === 1 && twins[0]) || name);
}

/** For a missing file: the name beside it that was probably meant, as a clause of a message. */
export function suggestionFor(path: string): string | undefined {
  const name = basename(path);
  const likely = likelySpelling(name, namesIn(dirname(path)));
  return likely && likely !== name ? `its folder has ${likely}` : undefined;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
