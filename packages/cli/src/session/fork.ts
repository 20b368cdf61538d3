import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { readRecords } from './log-reader.js';
import { LogWriter } from './log-writer.js';
import type { LogRecord } from './records.js';
import type { StoredSession } from './store.js';

/** What the log refers to. */
const FOLDERS = ['outputs', 'images'];

/** Gives a new session all that another had before a message. The other is only read. */
export async function copyBefore(messageId: string, from: StoredSession, to: StoredSession) {
  const isEnd = (record: LogRecord) => record.type === 'message.added' && record.id === messageId;
  // What was still queued would be sent the moment that the copy opens.
  const delivered = new Set<string>();
  for (const record of readRecords(from.log)) {
    if (isEnd(record)) break;
    if (record.type === 'message.added') delivered.add(record.id);
  }

  const log = new LogWriter(to.log, Date.now);
  try {
    for (const record of readRecords(from.log)) {
      if (isEnd(record)) break;
      if (record.type === 'message.queued' && !delivered.has(record.id)) continue;
      log.append(
        JSON.stringify(record.type === 'session.created' ? { ...record, id: to.id } : record),
      );
    }
  } finally {
    log.close();
  }
  for (const folder of FOLDERS.filter((name) => existsSync(join(from.dir, name)))) {
    await cp(join(from.dir, folder), join(to.dir, folder), { recursive: true });
  }
}
