import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

let root: string | undefined;

export function removeScratchDirs(): void {
  if (root) rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  root = undefined;
}

process.once('exit', removeScratchDirs);

/** A new folder holding `files` by relative path. It is removed when the test file or script ends. */
export function scratchDir(files: Record<string, string | Uint8Array> = {}): string {
  root ??= realpathSync(mkdtempSync(join(tmpdir(), 'longhaul-test-')));
  const folder = mkdtempSync(join(root, 'dir-'));
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
  return folder;
}
