import { createReadStream, statSync } from 'node:fs';
import { linesFrom } from '../../../session/lines.js';
import type { SessionStore } from '../../../session/store.js';
import { decodeSaved } from '../../../base/decode.js';
import { codeOf, messageOf, UsageError } from '../../../base/errors.js';
import { printable } from '../../../base/printable.js';
import { LIMITS, type Transcript, Unreadable } from '../transcript.js';
import { readConversation } from './conversation.js';
import { isSessionLog, readSessionLog } from './formats/session-log.js';

const MAX_BYTES = LIMITS.megabytes * 2 ** 20;
const tooLarge = () =>
  new Unreadable(`it is larger than ${LIMITS.megabytes} MB, which is the limit.`);

export const nameOf = (source: string): string => (source === '-' ? 'standard input' : source);

/** `source` is a file, `-` for standard input, or else a session's id. */
export async function loadTranscript(source: string, sessions: SessionStore): Promise<Transcript> {
  try {
    if (source === '-') return readSaved(await readAll(process.stdin));
    const stats = statSync(source, { throwIfNoEntry: false });
    if (!stats && /^[\da-f]+$/.test(source))
      return readSessionLog(linesOf(sessions.find(source).log));
    if (!stats) throw new Unreadable('there is no such file or session.');
    if (stats.isDirectory()) throw new Unreadable('it is a folder.');
    if (stats.size > MAX_BYTES) throw tooLarge();
    return readSaved(await readAll(createReadStream(source)));
  } catch (error) {
    if (!(error instanceof Unreadable) && !codeOf(error)) throw error;
    const line = error instanceof Unreadable && error.line ? `, line ${error.line}` : '';
    throw new UsageError(printable(`Cannot read ${nameOf(source)}${line}: ${messageOf(error)}`));
  }
}

/** A transcript from the bytes of a file. */
export function readSaved(bytes: Buffer): Transcript {
  if (/^(1f8b|504b0304|28b52ffd)/.test(bytes.toString('hex', 0, 4))) {
    throw new Unreadable('it is compressed. Unpack it first.');
  }
  const text = decodeSaved(bytes);
  if (text.slice(0, 1000).includes('\0')) throw new Unreadable('it is not UTF-8 or UTF-16 text.');
  return isSessionLog(text) ? readSessionLog(text.split('\n')) : readConversation(text);
}

/** A pipe has no size to ask for, and may have no end. */
async function readAll(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function* linesOf(path: string): Generator<string> {
  for (const { text } of linesFrom(path)) yield text;
}
