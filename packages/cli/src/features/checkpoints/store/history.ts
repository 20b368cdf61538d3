import { UsageError } from '../../../base/errors.js';
import type { Change, Version } from './versions.js';

/** The folder at one moment, as its changes since the checkpoint before. */
export interface Checkpoint {
  /** Its place in the session's list, from 0. */
  id: number;
  time: number;
  /** The latest step whose changes it holds. */
  step: number;
  /** Who made the changes. `user` is anyone but the session, and `rollback` is Longhaul itself. */
  by: 'agent' | 'user' | 'undo' | 'redo' | 'rollback';
  changes: Change[];
  /** The first and the last step since the checkpoint before that may have changed something. */
  firstStep?: number;
  lastStep?: number;
  /** The turn of this number, counted from 1, begins here. */
  opens?: number;
  /** The checkpoint to which an undo, a redo or a rollback returned. */
  to?: number;
  /** The git tree of the whole folder, and the id of the rest of its scan, if one was made. */
  tree?: string;
  scan?: string;
}

/** A session's checkpoints, oldest first. It only grows: an undo is one more. */
export type History = readonly Checkpoint[];

const byPath = (a: { path: string }, b: { path: string }) => (a.path < b.path ? -1 : 1);

/** The sum of these checkpoints' changes, in order of path. */
export function sum(checkpoints: History): Change[] {
  const total = new Map<string, Change>();
  for (const change of checkpoints.flatMap(({ changes }) => changes)) {
    const { before, permissions } = total.get(change.path) ?? change;
    total.set(change.path, { ...change, before, permissions });
  }
  return [...total.values()].filter(({ before, after }) => before !== after).sort(byPath);
}

const reversed = (changes: Change[]): Change[] =>
  changes.map(({ path, before, after, uncovered }) => ({
    path,
    before: after,
    after: before,
    uncovered,
  }));

/** What the session changed between two checkpoints. A file that only the user changed is not in it. */
export function ownChanges(history: History, from: number, to = history.length - 1): Change[] {
  if (from > to) return reversed(ownChanges(history, to, from));
  return sum(history.slice(from + 1, to + 1).filter(({ by }) => by !== 'user'));
}

/** The files that the session, and not the user, was the last to create. */
export function madeBySession(history: History): Set<string> {
  const made = new Set<string>();
  for (const { by, changes } of history) {
    for (const { path, before } of changes) {
      if (before === null) made[by === 'user' ? 'delete' : 'add'](path);
    }
  }
  return made;
}

/** The files that have changed after this checkpoint, and are again as they were. */
export function revertedSince(history: History, since: number): Change[] {
  const later = history.slice(since + 1);
  const present = new Map(later.flatMap(({ changes }) => changes.map((it) => [it.path, it.after])));
  for (const { path } of sum(later)) present.delete(path);
  return [...present].map(([path, version]) => ({ path, before: version, after: version }));
}

/** The files that hold something which the user wrote after this checkpoint. */
export function changedByUser(history: History, since: number): Set<string> {
  const isUsers = new Map<string, boolean>();
  const present = new Map<string, string>();
  const keyOf = (path: string, version: Version) => `${version}\0${path}`;
  for (const { by, changes } of history.slice(since + 1)) {
    for (const { path, before, after } of changes) {
      const [old, next] = [keyOf(path, before), keyOf(path, after)];
      if (!isUsers.has(old)) isUsers.set(old, false);
      // The agent's edit of the user's version still holds the user's work.
      const inherits = by === 'agent' && isUsers.get(old) === true;
      if (!isUsers.has(next)) isUsers.set(next, by === 'user' || inherits);
      present.set(path, next);
    }
  }
  return new Set([...present].filter(([, key]) => isUsers.get(key)).map(([path]) => path));
}

/** The files that the user changed between two changes of the session's, so that its patch has both. */
export function mixedWithUser(history: History, from = 0, to = history.length - 1): string[] {
  const own = new Set<string>();
  const interleaved = new Set<string>();
  const mixed = new Set<string>();
  for (const { by, changes } of history.slice(from + 1, to + 1)) {
    for (const { path } of changes) {
      if (by !== 'user') (interleaved.has(path) ? mixed : own).add(path);
      else if (own.has(path)) interleaved.add(path);
    }
  }
  return [...mixed].sort();
}

/** Where `undo` goes: to the start of the latest turn whose changes stand, or to before a redo. */
export function undoTarget(history: History): number | undefined {
  let at = history.length - 1;
  for (let here; at > 0 && (here = history[at]);) {
    if (here.by === 'redo') return at - 1;
    if (here.by === 'undo') at = here.to ?? 0;
    else if (here.by === 'user' || here.changes.length === 0) at--;
    else {
      const start = startOfTurn(history, at);
      if (ownChanges(history, start, at).length > 0) return start;
      at = start;
    }
  }
  return undefined;
}

/** An undo in the middle of a turn divides it in two. */
function startOfTurn(history: History, at: number): number {
  const divides = ({ opens, by }: Checkpoint) => opens || by === 'undo' || by === 'redo';
  return history.slice(0, at).findLast(divides)?.id ?? 0;
}

/** Where `redo` goes: to just before the latest undo, unless the agent has changed files since. */
export function redoTarget(history: History): number | undefined {
  let targets: number[] = [];
  for (const { id, by, changes } of history) {
    if (by === 'undo') targets.push(id - 1);
    else if (by === 'redo') targets.pop();
    else if (by !== 'user' && changes.length > 0) targets = [];
  }
  return targets.at(-1);
}

/** The checkpoint that has the folder as this step left it. Step 0 is the start of the session. */
export function checkpointOfStep(history: History, step: number): number {
  if (step === 0) return 0;
  const ofStep = history.filter((it) => it.step === step);
  const restored = ofStep.find(({ to }) => to !== undefined)?.id ?? Infinity;
  const own = ofStep.findLast(({ id, by }) => by === 'agent' && id < restored);
  if (own) return own.id;
  // The step changed nothing, unless the next checkpoint holds its changes among later ones.
  const earlier = history.findLast((it) => it.step < step);
  const next = history[(earlier?.id ?? 0) + 1];
  if (next?.firstStep === undefined || next.firstStep > step) return earlier?.id ?? 0;
  const { firstStep, lastStep = next.step } = next;
  if (lastStep <= step) return next.id;
  throw new UsageError(
    `Step ${step} has no checkpoint of its own. ` +
      `The nearest are those of steps ${firstStep - 1} and ${lastStep}; see \`longhaul diff --steps\`.`,
  );
}

/** The checkpoint that has the folder as it was when a message came, after this step. */
export function checkpointOfMessage(history: History, step: number): number {
  const after = checkpointOfStep(history, step);
  // A turn that changed nothing may have no checkpoint, and then the next turn's is as good.
  return history.slice(after).find((it) => it.opens && it.step >= step)?.id ?? history.length - 1;
}
