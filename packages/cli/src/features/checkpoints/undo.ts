import { UsageError } from '../../base/errors.js';
import { plural } from '../../base/format.js';
import { checkpointOfMessage, redoTarget, undoTarget } from './store/history.js';
import type { CheckpointStore } from './store/store.js';
import { aboutChanges, aboutLeftOut, nameList } from './wording.js';

export interface UndoRequest {
  action: 'undo' | 'redo';
  /** Return to how this step left the folder. */
  to?: number;
  /** Return to how the folder was when the message came that followed this step. */
  messageAfter?: number;
  force?: boolean;
}

interface UndoOutcome {
  files: string[];
  conflicts: string[];
  /** For the user. */
  message: string;
}

interface Context {
  lastStep: number;
  nameOf: (path: string) => string;
}

/** Undo and redo, for the command line and the dashboard alike. Take a checkpoint just before. */
export function undoOrRedo(
  store: CheckpointStore,
  request: UndoRequest,
  { lastStep, nameOf }: Context,
): UndoOutcome {
  const { action, force } = request;
  const nothing = { files: [], conflicts: [], message: `There is nothing to ${action}.` };
  const to = targetOf(store, request, lastStep);
  if (to === undefined) return nothing;

  const { changes, conflicts, skipped } = store.restore({ to, by: action, force });
  if (conflicts.length > 0) {
    const names = conflicts.map(nameOf);
    const message =
      `Nothing was restored, as you have changed ${plural(names.length, 'file')} since: ` +
      `${nameList(names)}.`;
    return { files: [], conflicts: names, message };
  }

  const lines = [changes.length > 0 ? aboutChanges(changes, nameOf) : nothing.message];
  if (skipped.length > 0) {
    lines.push(`Left as they are, since no copy was kept: ${nameList(skipped.map(nameOf))}.`);
  }
  const message = [...lines, ...aboutLeftOut(store.latestScan)].join('\n');
  return { files: changes.map(({ path }) => nameOf(path)), conflicts: [], message };
}

export function checkStep(step: number, lastStep: number): number {
  if (Number.isInteger(step) && step >= 0 && step <= lastStep) return step;
  throw new UsageError(`There is no step ${step}. This session's go from 0 to ${lastStep}.`);
}

function targetOf(store: CheckpointStore, request: UndoRequest, lastStep: number) {
  const { action, to, messageAfter } = request;
  if (action === 'redo') return redoTarget(store.history);
  if (to !== undefined) return store.ofStep(checkStep(to, lastStep));
  if (messageAfter !== undefined) return checkpointOfMessage(store.history, messageAfter);
  return undoTarget(store.history);
}
