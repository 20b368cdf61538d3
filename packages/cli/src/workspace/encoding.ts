import { isUtf8 } from 'node:buffer';

export interface Encoding {
  name: 'UTF-8' | 'UTF-16LE' | 'UTF-16BE' | 'Windows-1252';
  hasBom: boolean;
}

export const PLAIN_UTF8: Encoding = { name: 'UTF-8', hasBom: false };

const BOM = '\ufeff';
const SAMPLE_BYTES = 8192;

/** Bytes 0x80 to 0x9f, where Windows-1252 differs from Latin-1. Node has no encoder for it. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/**
 * Text that `encode` turns back into the very same bytes, or `undefined` for binary data. An
 * unknown 8-bit encoding passes as Windows-1252, in which every byte survives.
 */
export function decode(bytes: Buffer): { text: string; encoding: Encoding } | undefined {
  const name = detect(bytes);
  const text = decodeAs(name, bytes);
  if (text.includes('\0')) return undefined;
  const hasBom = text.startsWith(BOM);
  return { text: hasBom ? text.slice(1) : text, encoding: { name, hasBom } };
}

/** Throws if the encoding cannot hold a character of the text. */
export function encode(text: string, { name, hasBom }: Encoding): Buffer {
  const marked = hasBom ? BOM + text : text;
  if (name === 'UTF-8') return Buffer.from(marked);
  if (name === 'UTF-16LE') return Buffer.from(marked, 'utf16le');
  if (name === 'UTF-16BE') return Buffer.from(marked, 'utf16le').swap16();
  return Buffer.from(text.replace(/[\u0100-\u{10ffff}]/gu, toWindows1252), 'latin1');
}

function detect(bytes: Buffer): Encoding['name'] {
  if (bytes.length >= 2 && bytes.length % 2 === 0) {
    const sample = bytes.subarray(0, SAMPLE_BYTES);
    for (const name of ['UTF-16LE', 'UTF-16BE'] as const) {
      const text = decodeAs(name, sample);
      if (text.startsWith(BOM) || isMostlyAscii(text)) return name;
    }
  }
  return isUtf8(bytes) ? 'UTF-8' : 'Windows-1252';
}

/** How UTF-16 shows when it has no mark. */
function isMostlyAscii(text: string): boolean {
  return text.replace(/[\t\r\n -~]+/g, '').length < text.length / 4;
}

function decodeAs(name: Encoding['name'], bytes: Buffer): string {
  if (name === 'UTF-8') return bytes.toString();
  if (name === 'UTF-16LE') return bytes.toString('utf16le');
  if (name === 'UTF-16BE') return Buffer.from(bytes).swap16().toString('utf16le');
  return bytes
    .toString('latin1')
    .replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
}

function toWindows1252(character: string): string {
  const index = WINDOWS_1252.indexOf(character);
  if (index >= 0) return String.fromCharCode(0x80 + index);
  throw new Error(
    `it is not UTF-8, and its encoding has no "${character}"; use an escape, or convert the file with iconv`,
  );
}
