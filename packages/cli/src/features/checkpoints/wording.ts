import { formatCount, plural } from '../../base/format.js';
import { formatBytes, MAX_FILE_BYTES } from '../../workspace/limits.js';
import { GitMissing } from './store/git.js';
import type { Checkpoint } from './store/history.js';
import { TooLarge, type Scan } from './store/scanner.js';
import type { Change } from './store/versions.js';

const MAX_NAMES = 30;
const MAX_IGNORED_NAMES = 5;

/** "a, b and 3 more". */
export function nameList(names: string[], most = MAX_NAMES): string {
  const rest = names.length - most;
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '');
}

export function whyUnscanned(error: Error, root: string): string {
  const consequence = 'Only what the file tools change can be undone, or counts as changed.';
  if (error instanceof GitMissing) {
    return `There are no checkpoints, as git is not installed. ${consequence}`;
  }
  if (error instanceof TooLarge) {
    return (
      `${root} is too large for checkpoints: ${error.message}. ${consequence} ` +
      'Name in .gitignore what need not be kept.'
    );
  }
  return `A checkpoint of ${root} could not be taken: ${error.message}. ${consequence}`;
}

export const aboutUnsaved = (names: string[]) =>
  `Checkpoints leave out files that are over ${formatBytes(MAX_FILE_BYTES)}, are large and ` +
  `change all the time, or cannot be read: ${nameList(names)}.`;

/** What a diff or an undo does not cover, in as many lines as it takes. */
export function aboutLeftOut(scan: Scan | undefined): string[] {
  if (!scan)
    return ['The folder has no checkpoints, so only what the file tools changed is known.'];
  const { ignored, unsaved } = scan;
  const lines = unsaved.length > 0 ? [aboutUnsaved(unsaved.map(([path]) => path))] : [];
  if (ignored.length === 0) return lines;
  const names = nameList(ignored, MAX_IGNORED_NAMES);
  return [...lines, `What commands did to ignored files is left out: ${names}.`];
}

/** "Restored a.txt. Removed b.txt." */
export function aboutChanges(changes: Change[], nameOf: (path: string) => string): string {
  const sentence = (verb: string, some: Change[]) =>
    some.length > 0 ? [`${verb} ${nameList(some.map(({ path }) => nameOf(path)))}.`] : [];
  return [
    ...sentence(
      'Restored',
      changes.filter(({ after }) => after !== null),
    ),
    ...sentence(
      'Removed',
      changes.filter(({ after }) => after === null),
    ),
  ].join(' ');
}

/** For the model, whose history still shows the files as it left them. */
export function noteForModel(restores: Checkpoint[], nameOf: (path: string) => string): string {
  const lines = restores.map(({ by, changes }) => {
    const deed = by === 'undo' ? 'undid your changes to' : 'brought back your undone changes to';
    return `The user ${deed} ${plural(changes.length, 'file')}. ${aboutChanges(changes, nameOf)}`;
  });
  return `${lines.join('\n')}\nWhat you saw of these files before is out of date: read one again before you edit it.`;
}

export const aboutFinished = ({ by, changes }: Checkpoint, nameOf: (path: string) => string) =>
  `Finished the ${by} that was cut short. ${aboutChanges(changes, nameOf)}`;
