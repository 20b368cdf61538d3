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
const STRAY = 0xdc00;

/** Text from a file as people save it, with `\n` for every line end. */
export function decodeSaved(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return decode(buffer, encodingOf(buffer))
    .toWellFormed()
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n');
}

/**
 * Chardet is asked only what it knows. It misses UTF-16 with no mark, and among 8-bit encodings it
 * goes by the statistics of prose, which take a short French setting for Czech.
 */
export function encodingOf(bytes: Buffer): string {
  if (bytes.subarray(0, 2).includes(0)) return bytes[0] ? 'UTF-16LE' : 'UTF-16BE';
  if (isUtf8(bytes) || isDamagedUtf8(bytes)) return UTF8;
  const start = bytes.findIndex((byte) => byte > 0x7f);
  const guesses = chardet().analyse(bytes.subarray(start, start + SAMPLE_BYTES));
  const isSure = ({ name, confidence }: Chardet.Match) =>
    confidence > 50 && /^(UTF-16|GB|Big5|EUC|Shift)/.test(name);
  return guesses.find(isSure)?.name ?? 'Windows-1252';
}

/** Other encodings seldom spell a valid sequence by chance. */
function isDamagedUtf8(bytes: Buffer): boolean {
  if (bytes.toString('utf8', 0, 3) === '\ufeff') return true;
  const beyondAscii = bytes.toString().replace(/[^\x80-\uffff]+/g, '');
  return beyondAscii.replaceAll('\ufffd', '').length >= beyondAscii.length / 3;
}

/**
 * A byte order mark stays in the text. A stray byte in UTF-8 becomes half a surrogate pair, which
 * no true text has, so that `encode` can give it back.
 */
export function decode(bytes: Buffer, encoding: string): string {
  if (encoding !== UTF8) return iconv().decode(bytes, encoding, { stripBOM: false });
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[\x80-\xff][\x80-\xbf]*/g, (run) => {
    const sequence = Buffer.from(run, 'latin1');
    const length = [2, 3, 4].find((it) => isUtf8(sequence.subarray(0, it))) ?? 0;
    const strays = [...sequence.subarray(length)].map((byte) => String.fromCharCode(STRAY + byte));
    return sequence.toString('utf8', 0, length) + strays.join('');
  });
}

/** A character that the encoding lacks becomes `?`. */
export function encode(text: string, encoding: string): Buffer {
  if (encoding !== UTF8) return iconv().encode(text, encoding);
  const bytesOf = (part: string, index: number) =>
    index % 2 ? Buffer.of(part.charCodeAt(0) - STRAY) : Buffer.from(part);
  return Buffer.concat(text.split(/([\udc80-\udcff])/u).map(bytesOf));
}
