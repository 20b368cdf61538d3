import type { Message } from '@longhaul/compaction';
import { checkVersion, parseRecord } from '../../../session/log-reader.js';
import type { LogRecord } from '../../../session/records.js';
import { SessionState } from '../../../session/state.js';
import { plural } from '../../../base/format.js';
import { type Transcript, Unreadable } from '../transcript.js';
import { JsonReader } from './json-reader.js';
import { readMessage } from './message.js';
import { checkLength } from './openai.js';

export const isSessionLog = (text: string): boolean =>
  /"type" *: *"log\.opened"/.test(text.trimStart().slice(0, 10_000).split('\n', 1)[0] ?? '');

/** A session's whole conversation. As on a resume, lines that a crash damaged are passed over. */
export function readSessionLog(lines: Iterable<string>): Transcript {
  const state = new SessionState();
  const outcomes: Transcript['outcomes'] = new Map();
  const messages: Message[] = [];
  const damaged: number[] = [];
  let contextWindow: number | undefined;
  let number = 0;

  for (const line of lines) {
    number++;
    const record = parseRecord(line.trim());
    if (!record) {
      if (line.trim() !== '') damaged.push(number);
      continue;
    }
    if (record.type === 'log.opened') checkVersion(record);
    if (record.type === 'session.created' || record.type === 'session.updated') {
      contextWindow = record.contextWindow ?? contextWindow;
    }
    const message = apply(state, record, line, number);
    if (!message) continue;
    messages.push(message);
    if (record.type === 'tool.completed') outcomes.set(message, 'done');
    if (record.type === 'tool.failed') outcomes.set(message, record.reason);
  }

  if (messages.length === 0) throw new Unreadable('the session has no messages yet.');
  checkLength(messages.length);
  return {
    messages: [readMessage(state.history[0]), ...messages],
    model: typeof state.model === 'string' ? state.model : undefined,
    contextWindow: Number(contextWindow) >= 1 ? Number(contextWindow) : undefined,
    outcomes,
    warnings: damaged
      .slice(0, 1)
      .map((first) => `Passed over ${plural(damaged.length, 'damaged line')}, from line ${first}.`),
  };
}

/** Gives the message that the record adds, if any. A log that was passed around may be edited. */
function apply(state: SessionState, record: LogRecord, line: string, number: number) {
  const { length } = state.history;
  try {
    if (record.type === 'history.reply') new JsonReader(line).values().next();
    state.apply(record);
    return state.history.length > length ? readMessage(state.history.at(-1)) : undefined;
  } catch (error) {
    const cause = error instanceof Unreadable ? error.message : 'a field is missing or wrong.';
    throw new Unreadable(`the ${record.type} record cannot be read: ${cause}`, number);
  }
}
