import { existsSync } from 'node:fs';
import { projectRoot } from '../base/project.js';
import { linesFrom } from './lines.js';
import { parseRecord, readRecords } from './log-reader.js';
import { LOG_VERSION, type LogHeader } from './records.js';

/**
 * A log's header. If that is lost, or names a folder that is not there, it is rebuilt from the
 * records after it: a session that left its project's list would be passed over without a word.
 */
export function readHeader(log: string, id: string): LogHeader & { rebuilt?: true } {
  const [line] = linesFrom(log);
  const first = line && parseRecord(line.text);
  const header = first?.type === 'log.opened' && isWhole(first) ? first : undefined;
  if (header && existsSync(header.cwd) && existsSync(header.project)) return header;

  const cwd = firstFolder(log) ?? header?.cwd ?? '';
  // A folder that was moved or removed is no damage to the log.
  if (header && !existsSync(cwd)) return header;
  const project = header && existsSync(header.project) ? header.project : cwd && projectRoot(cwd);
  const version = header?.version ?? LOG_VERSION;
  return { type: 'log.opened', version, id, cwd, project, rebuilt: true };
}

const isWhole = ({ version, cwd, project }: LogHeader) =>
  typeof version === 'number' && typeof cwd === 'string' && typeof project === 'string';

function firstFolder(log: string): string | undefined {
  for (const record of readRecords(log)) {
    if (record.type === 'session.created' || record.type === 'session.updated') return record.cwd;
  }
  return undefined;
}
