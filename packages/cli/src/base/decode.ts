import { isUtf8 } from 'node:buffer';

/**
 * Text from a file as people save it: UTF-8 or UTF-16, with or without a byte order mark, or else
 * Windows-1252. Every line end becomes `\n`. For settings and transcripts, which are never
 * written back.
 */
export function decodeSaved(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/\r\n?/g, '\n');
}

function encodingOf(bytes: Uint8Array): string {
  const [first, second] = bytes;
  // With no mark, UTF-16 shows by the zero half of the ASCII character that such files start with.
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}
