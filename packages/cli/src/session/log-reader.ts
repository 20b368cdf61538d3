import { UsageError } from '../base/errors.js';
import { linesBackwards, linesFrom, type Span } from './lines.js';
import { isWellFormed, LOG_VERSION, type LogHeader, type LogRecord } from './records.js';

/** Undefined for a line that is no record, or that lacks what its kind of record needs. */
export function parseRecord(line: string): LogRecord | undefined {
  try {
    // Byte order marks come from editors; Longhaul writes none.
    const value: unknown = JSON.parse(line.startsWith('\ufeff') ? line.slice(1) : line);
    return isWellFormed(value) ? value : undefined;
  } catch {
    return undefined;
  }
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
export function* placedRecords(
  path: string,
  onDamage?: (line: number) => void,
): Generator<[LogRecord, Span]> {
  let number = 0;
  let suspect: number | undefined;
  for (const { text, whole, start, end } of linesFrom(path)) {
    number++;
    if (text.trim() === '') continue;
    const record = parseRecord(text);
    if (suspect && record?.type !== 'log.torn') onDamage?.(suspect);
    suspect = !record && whole ? number : undefined;
    if (record && record.type !== 'log.opened') yield [record, { start, end }];
  }
  if (suspect) onDamage?.(suspect);
}

export function* readRecords(...args: Parameters<typeof placedRecords>): Generator<LogRecord> {
  for (const [record] of placedRecords(...args)) yield record;
}

/** The records of some types. Other lines are not parsed, so a long log is quick. */
export function* recordsOf<Type extends LogRecord['type']>(
  path: string,
  ...types: Type[]
): Generator<Extract<LogRecord, { type: Type }>> {
  const beginnings = types.map((type) => `{"type":"${type}"`);
  for (const { text } of linesFrom(path)) {
    const record = beginnings.some((it) => text.startsWith(it)) ? parseRecord(text) : undefined;
    if (record) yield record as Extract<LogRecord, { type: Type }>;
  }
}

/** Likewise those of one type, the last first. */
export function* recordsBackwards<Type extends LogRecord['type']>(
  path: string,
  type: Type,
): Generator<Extract<LogRecord, { type: Type }>> {
  for (const line of linesBackwards(path)) {
    const record = line.startsWith(`{"type":"${type}"`) ? parseRecord(line) : undefined;
    if (record) yield record as Extract<LogRecord, { type: Type }>;
  }
}
