import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stateError } from '../base/errors.js';
import { oneLine } from '../base/printable.js';

// A name is a file beside the log, so that a list finds it at once and any process can change it.

const LONGEST = 80;

export function nameOf({ dir }: { dir: string }): string | undefined {
  try {
    return oneLine(readFileSync(join(dir, 'name'), 'utf8'), LONGEST) || undefined;
  } catch {
    return undefined;
  }
}

export function rename({ dir }: { dir: string }, name: string): void {
  try {
    writeFileSync(join(dir, 'name'), `${name}\n`, { mode: 0o600 });
  } catch (error) {
    throw stateError('name the session', error);
  }
}
