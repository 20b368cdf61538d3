import { parseDuration } from '../base/duration.js';
import type { Flags } from './flags.js';
import { print, safeJson } from '../frontends/streams.js';
import { sessionTable } from '../frontends/session-table.js';
import { exportMessages } from '../session/export.js';
import { overviewOf } from '../session/overview.js';
import { plural } from '../base/format.js';
import { UsageError } from '../base/errors.js';
import { isLive, projectSessions, userStore } from './targets.js';

const ENDED_SHOWN = 20;

const inScope = (flags: Flags) => (flags.cwd ? projectSessions(flags) : userStore().list());

export function list(_: string[], flags: Flags): number {
  const sessions = inScope(flags);
  const ended = sessions.filter((session) => !isLive(session));
  const shown = [...sessions.filter(isLive), ...(flags.all ? ended : ended.slice(0, ENDED_SHOWN))];
  const overviews = shown.map(overviewOf);

  if (flags.json) print(safeJson(overviews, 2));
  else print(shown.length > 0 ? sessionTable(overviews, Date.now()) : 'No sessions yet.');
  const hidden = sessions.length - shown.length;
  if (hidden > 0) process.stderr.write(`--all shows ${plural(hidden, 'older session')} too.\n`);
  return 0;
}

export async function exportSession([id = '']: string[]): Promise<number> {
  let separator = '[';
  // A message at a time, and no faster than it is read: the whole may not fit in memory.
  for (const message of exportMessages(userStore().find(id).log)) {
    await new Promise((done) => process.stdout.write(`${separator}\n${safeJson(message)}`, done));
    separator = ',';
  }
  print('\n]');
  return 0;
}

export async function deleteSessions(ids: string[], flags: Flags): Promise<number> {
  if (ids.length > 0 === (flags.olderThan !== undefined)) {
    throw new UsageError('Give either session ids or --older-than, such as --older-than 30d.');
  }
  const store = userStore();
  const doomed = new Set(ids.length > 0 ? ids.map((id) => store.idOf(id)) : olderThan(flags));
  for (const id of doomed) await store.delete(id);
  print(`Deleted ${plural(doomed.size, 'session')}.`);
  return 0;
}

function olderThan(flags: Flags): string[] {
  const age = parseDuration(flags.olderThan ?? '');
  if (!age) throw new UsageError('--older-than must be a duration with its unit, such as 30d.');
  return inScope(flags)
    .filter((session) => !isLive(session) && session.updatedAt < Date.now() - age)
    .map(({ id }) => id);
}
