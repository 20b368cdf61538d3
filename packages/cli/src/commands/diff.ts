import { UsageError } from '../base/errors.js';
import { plural } from '../base/format.js';
import { printable } from '../base/printable.js';
import { mixedWithUser, type History } from '../features/checkpoints/store/history.js';
import type { FileStat } from '../features/checkpoints/store/reader.js';
import { lastStepOf, readCheckpoints } from '../features/checkpoints/stored.js';
import { checkStep } from '../features/checkpoints/undo.js';
import { aboutLeftOut, nameList } from '../features/checkpoints/wording.js';
import { painterFor, print, table, type Paint, type Style } from '../frontends/streams.js';
import { recordsOf } from '../session/log-reader.js';
import type { StoredSession } from '../session/store.js';
import { stepFlag, type Flags } from './flags.js';
import { sessionOrLatest } from './targets.js';

const NAMES_OF_STEP = 4;

const STYLES: [RegExp, Style][] = [
  [/^(diff --git|--- (a\/|"|\/dev)|\+\+\+ (b\/|"|\/dev))/, 'bold'],
  [/^@@/, 'cyan'],
  [/^\+/, 'green'],
  [/^-/, 'red'],
];

export async function diff([id]: string[], flags: Flags): Promise<number> {
  const steps = [stepFlag('--from', flags.from), stepFlag('--to', flags.to)];
  if (flags.task !== undefined && (flags.from ?? flags.to) !== undefined) {
    throw new UsageError('Give either --task, or --from and --to.');
  }
  const session = sessionOrLatest(id, flags, 'show');
  const checkpoints = await readCheckpoints(session, process.env);
  const [from, to] =
    flags.task === undefined
      ? steps.map((step) =>
          step === undefined ? undefined : checkpoints.ofStep(checkStep(step, lastStepOf(session))),
        )
      : attemptOf(session, flags.task);

  if (flags.steps) {
    const rows = stepRows(checkpoints.history.slice((from ?? 0) + 1, (to ?? Infinity) + 1));
    print(rows.length > 0 ? table([['STEP', 'TIME', 'BY', 'CHANGED'], ...rows]) : 'No changes.');
    return 0;
  }

  const stats = await checkpoints.stat({ from, to });
  const notes = [];
  const subject = flags.task === undefined ? `Session ${session.id}` : `Task ${flags.task}`;
  if (stats.length === 0) notes.push(`${subject} changed no files.`);
  else if (flags.stat) print(statTable(stats));
  else {
    // A pipe gets the very bytes, so that `git apply` takes them.
    const { stdout } = process;
    const patch = await checkpoints.patch({ from, to }, { binary: flags.binary });
    stdout.write(stdout.isTTY ? painted(String(patch), painterFor(stdout)) : patch);
    const unseen = stats.filter(({ omitted }) => omitted === 'uncovered').map(({ path }) => path);
    if (unseen.length > 0) notes.push(`Also changed, but not in the patch: ${nameList(unseen)}.`);
  }
  const shown = new Set(stats.map(({ path }) => path));
  const mixed = mixedWithUser(checkpoints.history, from, to).filter((path) => shown.has(path));
  if (mixed.length > 0) notes.push(`This includes changes of yours to: ${nameList(mixed)}.`);
  if (checkpoints.history.length > 0) notes.push(...aboutLeftOut(checkpoints.latestScan));
  if (session.writer) notes.push('The session is live. This is as of its latest checkpoint.');
  for (const note of notes) process.stderr.write(`${printable(note)}\n`);
  return 0;
}

/** The checkpoints before and after a task's work. */
function attemptOf({ id, log }: StoredSession, number: string): [from: number, to: number] {
  for (const record of recordsOf(log, 'task.completed')) {
    if (String(record.number) !== number) continue;
    return [record.attempt?.from ?? 0, record.attempt?.to ?? 0];
  }
  throw new UsageError(
    `Session ${id} has no task ${number} that has ended. See \`longhaul report\`.`,
  );
}

/** One row for each checkpoint that found a change. Only the agent's can be named by their step. */
function stepRows(history: History): string[][] {
  return history
    .filter(({ changes }) => changes.length > 0)
    .map(({ step, lastStep = step, time, by, changes }) => [
      by === 'agent' ? String(lastStep) : '',
      new Date(time).toTimeString().slice(0, 8),
      by,
      cell(
        nameList(
          changes.map(({ path }) => path),
          NAMES_OF_STEP,
        ),
      ),
    ]);
}

const cell = (text: string) => printable(text).replace(/[\t\n]/g, ' ');

function statTable(stats: FileStat[]): string {
  const rows = stats.map(({ path, kind, added, removed, omitted }) => [
    kind,
    cell(path),
    omitted === 'uncovered' ? 'left out' : (omitted ?? `+${added} -${removed}`),
  ]);
  const total = (side: 'added' | 'removed') => stats.reduce((sum, stat) => sum + stat[side], 0);
  return `${table(rows)}\n${plural(stats.length, 'file')} changed, +${total('added')} -${total('removed')}`;
}

function painted(patch: string, paint: Paint): string {
  return printable(patch).replace(/^.+$/gm, (line) => {
    const style = STYLES.find(([start]) => start.test(line))?.[1];
    return style ? paint(style, line) : line;
  });
}
