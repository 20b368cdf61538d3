import { mkdir, rm, rmdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from '../base/errors.js';
import { writeAtomically } from './atomic-write.js';
import { diffOf, type Diff } from './diff.js';
import { attempt, ifMissing, Unsuitable } from './file-errors.js';
import { formatBytes, MAX_FILE_BYTES, MAX_LINE_CHARACTERS } from './limits.js';
import { bytesOf, readTextFile, splitLines, type TextFile } from './text-file.js';
import type { Workspace } from './workspace.js';

/** A file that may be written, as it is now. */
export interface Target {
  name: string;
  /** Absolute, with links followed. */
  path: string;
  old?: TextFile & { mode: number };
}

/** A change to one file that is worked out and not yet made. */
export interface FileChange extends Target {
  kind: 'create' | 'change' | 'delete' | 'none';
  next?: { text: string; bytes: Buffer; mode?: number };
  diff: Diff;
}

const OTHER_WAYS = {
  write: 'use another path, or bash',
  delete: 'use bash (rm)',
  move: 'use bash (mv)',
};
export type Purpose = keyof typeof OTHER_WAYS;

/** Every write by a file tool begins here, where the environment can refuse it. */
export function openTarget(
  workspace: Workspace,
  requested: string,
  purpose: Purpose = 'write',
): Promise<Target> {
  const name = workspace.nameOf(requested);
  return attempt(`${purpose} ${name}`, async () => {
    if (requested.endsWith('/')) throw new Error('the path names a folder');
    const path = await workspace.locate(requested, 'write');
    const file = await readTextFile(path).catch((error: unknown) => {
      if (error instanceof Unsuitable) throw new Unsuitable(error.why, OTHER_WAYS[purpose]);
      return ifMissing(error);
    });
    return { name, path, old: file && { ...file, mode: (await stat(path)).mode } };
  });
}

/** With no text, the file is to go. It gets the encoding and mode of `like`. */
export async function planChange(
  target: Target,
  text: string | undefined,
  like = target.old,
): Promise<FileChange> {
  const { name, old } = target;
  const diff = await diffOf(name, old?.text, text);
  if (text === undefined) return { ...target, diff, kind: old ? 'delete' : 'none' };
  const bytes = await attempt(`write ${name}`, async () => {
    const encoded = bytesOf(text, like);
    if (encoded.length <= MAX_FILE_BYTES) return encoded;
    throw new Error(`it would pass the limit of ${formatBytes(MAX_FILE_BYTES)}`);
  });
  const kind = !old ? 'create' : old.bytes.equals(bytes) ? 'none' : 'change';
  return { ...target, diff, kind, next: { text, bytes, mode: like?.mode } };
}

/** Makes all of the changes or none, each atomically, and so that they can be undone. */
export async function applyChanges(workspace: Workspace, planned: FileChange[]): Promise<void> {
  // Removals come last, so that not even a kill in the middle of a move loses the text.
  const changes = planned
    .filter(({ kind }) => kind !== 'none')
    .sort((a, b) => Number(!a.next) - Number(!b.next));
  for (const { path, name } of changes) {
    await attempt(`save ${name} for undo, so it is unchanged`, async () =>
      workspace.beforeWrite?.(path),
    );
  }
  const reversals: (() => Promise<void>)[] = [];
  try {
    for (const { path, name, old, next } of changes) {
      await attempt(`${next ? 'write' : 'delete'} ${name}`, async () => {
        const first = next && (await mkdir(dirname(path), { recursive: true }));
        if (first) reversals.unshift(() => removeFolders(dirname(path), first));
        await put(path, next);
      });
      reversals.unshift(() => attempt(`put ${name} back`, () => put(path, old)));
    }
  } catch (error) {
    const failures = [error];
    for (const reverse of reversals) await reverse().catch((also) => failures.push(also));
    throw new Error(failures.map(messageOf).join(' '), { cause: error });
  }
  for (const change of changes) noteAsSeen(workspace, change);
}

function put(path: string, content: { bytes: Buffer; mode?: number } | undefined): Promise<void> {
  return content ? writeAtomically(path, content.bytes, content.mode) : rm(path);
}

async function removeFolders(innermost: string, outermost: string): Promise<void> {
  for (let folder = innermost; folder.startsWith(outermost); folder = dirname(folder)) {
    await rmdir(folder).catch(() => {});
  }
}

/** The model knows as much of the file as it did, and the lines that it has just written. */
function noteAsSeen({ seen }: Workspace, { path, old, next }: FileChange): void {
  if (!next) return;
  const before = new Set(splitLines(old?.text ?? ''));
  const isOwn = (line: string) => !before.has(line) && line.length <= MAX_LINE_CHARACTERS;
  const isWhole = old ? seen.of(path, old.bytes) === 'whole' : next.mode === undefined;
  if (!isWhole) seen.noteText(splitLines(next.text).filter(isOwn).join('\n'), 'own');
  if (old) seen.noteEdited(path, old.bytes, next.bytes);
  else if (isWhole) seen.noteWritten(path, next.bytes);
}
