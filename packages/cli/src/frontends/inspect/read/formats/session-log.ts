import { checkVersion, parseRecord } from '../../../../session/log-reader.js';
import type { LogRecord } from '../../../../session/records.js';
import { SessionState } from '../../../../session/state.js';
import {
  checkLength,
  Unreadable,
  type Entry,
  type LoggedRequest,
  type Transcript,
} from '../../transcript.js';
import { passedOver } from '../conversation.js';
import { documentsIn } from '../json.js';
import { readMessage } from '../message.js';

export const isSessionLog = (text: string): boolean =>
  /"type" *: *"log\.opened"/.test(text.trimStart().slice(0, 10_000).split('\n', 1)[0] ?? '');

/** A session's whole conversation. As on a resume, lines that a crash damaged are passed over. */
export function readSessionLog(lines: Iterable<string>): Transcript {
  const state = new SessionState();
  const messages: Entry[] = [];
  const damaged: number[] = [];
  const requests: LoggedRequest[] = [];
  let request: LoggedRequest = {};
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
    if (record.type === 'context.compacted') request.compactedFor = record.reason;
    if (record.type === 'context.pressure') {
      request.tokens = record.tokens - record.parts?.tools;
      request.contextWindow = record.contextWindow;
    }
    const message = apply(state, record, line, number);
    if (!message) continue;
    messages.push(message);
    if (message.role === 'assistant') {
      requests.push(request);
      request = {};
    }
    if (record.type === 'tool.completed' || record.type === 'tool.failed') {
      message.isError = record.type === 'tool.failed';
      message.isSkipped = record.type === 'tool.failed' && record.reason === 'skipped';
      message.durationMs = record.durationMs;
    }
  }

  if (messages.length === 0 && damaged[0]) {
    throw new Unreadable('this record is damaged, and no other holds a message.', damaged[0]);
  }
  if (messages.length === 0) throw new Unreadable('the session has no messages yet.');
  checkLength(messages.length);
  return {
    format: { id: 'longhaul-session', name: 'Longhaul session' },
    messages: [readMessage(state.history[0]), ...messages],
    model: typeof state.model === 'string' ? state.model : undefined,
    contextWindow: Number(contextWindow) >= 1 ? Number(contextWindow) : undefined,
    warnings: passedOver(damaged),
    requests: [...requests, request],
  };
}

/** Gives the message that the record adds, if any. A log that was passed around may be edited. */
function apply(state: SessionState, record: LogRecord, line: string, number: number) {
  const { length } = state.history;
  try {
    // For its limits: a reply is the one record that may nest without bound.
    if (record.type === 'history.reply') documentsIn(line);
    state.apply(record);
    return state.history.length > length ? readMessage(state.history.at(-1)) : undefined;
  } catch (error) {
    const cause = error instanceof Unreadable ? error.message : 'a field is missing or wrong.';
    throw new Unreadable(`the ${record.type} record cannot be read: ${cause}`, number);
  }
}
