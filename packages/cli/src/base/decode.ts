import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import type * as Chardet from 'chardet';
import type Iconv from 'iconv-lite';

// Their tables are large, and are loaded only for a file that is not UTF-8.
const require = createRequire(import.meta.url);
const iconv = () => require('iconv-lite') as typeof Iconv;
const chardet = () => require('chardet') as typeof Chardet;

export const UTF8 = 'UTF-8';
const SAMPLE_BYTES = 32 * 1024;

/** Text from a file as people save it, with `\n` for every line end. It is never written back. */
export function decodeSaved(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return decode(buffer, encodingOf(buffer))
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n');
}

/**
 * Chardet is asked only what it knows. It misses UTF-16 with no mark, and among 8-bit encodings it
 * goes by the statistics of prose, which take a short French setting for Czech.
 */
export function encodingOf(bytes: Buffer): string {
  if (bytes.subarray(0, 2).includes(0)) return bytes[0] ? 'UTF-16LE' : 'UTF-16BE';
  if (isUtf8(bytes)) return UTF8;
  const start = bytes.findIndex((byte) => byte > 0x7f);
  const guesses = chardet().analyse(bytes.subarray(start, start + SAMPLE_BYTES));
  const isSure = ({ name, confidence }: Chardet.Match) =>
    confidence > 50 && /^(UTF-16|GB|Big5|EUC|Shift)/.test(name);
  return guesses.find(isSure)?.name ?? 'Windows-1252';
}

/** A byte order mark stays in the text. */
export function decode(bytes: Buffer, encoding: string): string {
  return encoding === UTF8
    ? bytes.toString()
    : iconv().decode(bytes, encoding, { stripBOM: false });
}

/** A character that the encoding lacks becomes `?`. */
export function encode(text: string, encoding: string): Buffer {
  return encoding === UTF8 ? Buffer.from(text) : iconv().encode(text, encoding);
}
