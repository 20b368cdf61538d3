import { UsageError } from '../base/errors.js';
import { linesFrom } from './lines.js';
import { LOG_VERSION, type LogHeader, type LogRecord } from './records.js';

/** Undefined for a line that is no record. */
export function parseRecord(line: string): LogRecord | undefined {
  try {
    const value = JSON.parse(line) as Partial<LogRecord> | null;
    return typeof value?.type === 'string' ? (value as LogRecord) : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined if the file does not begin as a log does. */
export function readHeader(path: string): LogHeader | undefined {
  const [first] = linesFrom(path);
  // Byte order marks come from editors; Longhaul writes none.
  const record = first && parseRecord(first.text.replace(/^\ufeff/, ''));
  return record?.type === 'log.opened' ? record : undefined;
}

export function checkVersion({ id, version }: LogHeader): void {
  if (version <= LOG_VERSION) return;
  throw new UsageError(
    `Session ${id} is in log format ${version}, and this Longhaul reads up to ${LOG_VERSION}. ` +
      'Upgrade Longhaul to open it.',
  );
}

/**
 * The records after the header. A line torn by a crash is passed over in silence; any other line
 * that cannot be read is passed over too, and `onDamage` gets its number.
 */
export function* readRecords(path: string, onDamage?: (line: number) => void) {
  let number = 0;
  let suspect: number | undefined;
  for (const { text, whole } of linesFrom(path)) {
    if (++number === 1 || text.trim() === '') continue;
    const record = parseRecord(text);
    if (suspect && record?.type !== 'log.torn') onDamage?.(suspect);
    suspect = !record && whole ? number : undefined;
    if (record) yield record;
  }
  if (suspect) onDamage?.(suspect);
}
