import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { writeAtomically } from './atomic-write.js';
import { diffOf, type Diff } from './diff.js';
import { attempt, ifMissing } from './file-errors.js';
import { formatBytes, MAX_FILE_BYTES } from './limits.js';
import { bytesOf, readTextFile } from './text-file.js';
import type { Workspace } from './workspace.js';

/** A change to one file that is worked out and not yet made. */
export interface FileChange {
  name: string;
  kind: 'create' | 'change' | 'none';
  diff: Diff;
  /** Writes atomically, in the file's own encoding, and so that it can be undone. */
  apply(): Promise<void>;
}

/** `rewrite` gets the file's text, or undefined if there is no such file, and gives the new text. */
export async function planChange(
  workspace: Workspace,
  requested: string,
  rewrite: (text: string | undefined) => string,
): Promise<FileChange> {
  const name = workspace.nameOf(requested);
  const writing = <T>(operation: () => Promise<T>) => attempt(`write ${name}`, operation);

  const path = await writing(() => workspace.locate(requested, 'write'));
  const old = await writing(() => readTextFile(path).catch(ifMissing));
  const text = rewrite(old?.text);
  const bytes = await writing(async () => {
    if (requested.endsWith('/')) throw new Error('the path names a folder');
    const encoded = bytesOf(text, old);
    if (encoded.length <= MAX_FILE_BYTES) return encoded;
    throw new Error(`it would pass the limit of ${formatBytes(MAX_FILE_BYTES)}`);
  });
  const kind = !old ? 'create' : old.bytes.equals(bytes) ? 'none' : 'change';

  async function apply(): Promise<void> {
    if (kind === 'none') return;
    await attempt(`save ${name} for undo, so it is unchanged`, () =>
      workspace.undo.record({ path, name }, old?.bytes, bytes),
    );
    await writing(async () => {
      await mkdir(dirname(path), { recursive: true });
      await writeAtomically(path, bytes);
    });
  }
  return { name, kind, diff: await diffOf(name, old?.text, text), apply };
}
