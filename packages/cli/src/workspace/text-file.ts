import { constants } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { decode, encode, encodingOf, UTF8 } from '../base/decode.js';
import { plural } from '../base/format.js';
import { assertRegular, Unsuitable } from './file-errors.js';
import { formatBytes, MAX_FILE_BYTES, MAX_LINE_CHARACTERS } from './limits.js';
import { characterStart } from './line-buffer.js';

const BOM = '\ufeff';

export interface TextFile {
  bytes: Buffer;
  /** With the file's own line ends, and without its byte order mark. */
  text: string;
  encoding: string;
  hasBom: boolean;
}

/** Throws for what is missing, binary, huge or no regular file. */
export async function readTextFile(path: string): Promise<TextFile> {
  return asTextFile(await readBytes(path));
}

/** Throws for what is binary. */
export function asTextFile(bytes: Buffer): TextFile {
  const file = textFileOf(bytes);
  if (file.text.includes('\0'))
    throw new Unsuitable('it is a binary file', 'use bash (file, od, strings)');
  return file;
}

/** Its text is one that `bytesOf` turns back into the very same bytes. */
export function textFileOf(bytes: Buffer): TextFile {
  const guess = encodingOf(bytes);
  const encoding = encode(decode(bytes, guess), guess).equals(bytes) ? guess : 'Latin-1';
  const text = decode(bytes, encoding);
  const hasBom = text.startsWith(BOM);
  return { bytes, text: hasBom ? text.slice(1) : text, encoding, hasBom };
}

/** The text, saved as `like` was. Throws if that encoding cannot hold one of its characters. */
export function bytesOf(text: string, like?: TextFile): Buffer {
  const encoding = like?.encoding ?? UTF8;
  const isLost = (part: string) => decode(encode(part, encoding), encoding) !== part;
  const lost = encoding !== UTF8 && isLost(text) && [...new Set(text)].find(isLost);
  // The model may write the mark itself, and is never shown the file's.
  const isMarked = text.startsWith(BOM) && !like?.text.startsWith(BOM);
  if (!lost) return encode(like?.hasBom && !isMarked ? BOM + text : text, encoding);
  throw new Error(
    `it is not UTF-8, and its encoding has no "${lost}"; use an escape, or convert the file with iconv`,
  );
}

export async function readBytes(path: string): Promise<Buffer> {
  const stats = await stat(path);
  assertRegular(stats);
  if (stats.size > MAX_FILE_BYTES) throw tooLarge(formatBytes(stats.size));
  // The size is only a claim: a log grows, and the files of /proc say 0.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const chunks: Buffer[] = [];
  for await (const chunk of file.createReadStream({ end: MAX_FILE_BYTES })) {
    chunks.push(chunk as Buffer);
  }
  const bytes = Buffer.concat(chunks);
  if (bytes.length > MAX_FILE_BYTES) throw tooLarge('larger than it says');
  return bytes;
}

function tooLarge(size: string): Error {
  const limit = formatBytes(MAX_FILE_BYTES);
  return new Unsuitable(
    `it is ${size}, and the limit is ${limit}`,
    'use grep, or bash (head, tail, sed)',
  );
}

export function withUnixLineEnds(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** The text with the line end that is commonest in `model`, if that has any. */
export function withLineEndsOf(model: string, text: string): string {
  const all = model.match(/\n/g)?.length ?? 0;
  if (all === 0) return text;
  const windows = model.match(/\r\n/g)?.length ?? 0;
  return text.replace(/\r?\n/g, windows > all / 2 ? '\r\n' : '\n');
}

/** New content for a file, in which each line that the file had keeps its end and its stray bytes. */
export function withLinesOf(old: string, content: string): string {
  const asShown = (line: string) => withUnixLineEnds(line).toWellFormed();
  const linesOf = (text: string) => text.split(/(?<=\n)/);
  const originals = new Map<string, string[]>();
  for (const line of linesOf(old).reverse()) {
    const key = asShown(line);
    (originals.get(key) ?? originals.set(key, []).get(key))?.push(line);
  }
  return linesOf(withLineEndsOf(old, content))
    .map((line) => originals.get(asShown(line))?.pop() ?? line)
    .join('');
}

/** Text as a model tends to type it: with straight quotes and hyphens, and accents composed. */
export function withPlainPunctuation(text: string): string {
  return text
    .toWellFormed()
    .normalize()
    .replace(/[‘’‚‛]/g, "'")
    .replace(/[“”„‟]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, '-');
}

/** The lines without their ends. A final line end starts no further line. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** A line as the model is shown it: its number, a tab, and at most `width` of its characters. */
export function numberLine(number: number, line: string, width = MAX_LINE_CHARACTERS): string {
  if (line.length <= width) return `${number}\t${line}`;
  const cut = characterStart(line, width);
  return `${number}\t${line.slice(0, cut)}… [${plural(line.length - cut, 'more character')}]`;
}
