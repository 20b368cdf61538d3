import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

const CHUNK = 1 << 16;
const NEWLINE = 0x0a;

/** The offsets of a line's first byte, and of the one just past it. */
export interface Span {
  start: number;
  end: number;
}

export interface Line extends Span {
  text: string;
  /** False for a last line with no newline: torn, or still being written. */
  whole: boolean;
}

/** A file's lines from `offset` on, read in pieces: a log may outgrow the longest string. */
export function* linesFrom(path: string, offset = 0): Generator<Line> {
  const fd = openSync(path, 'r');
  try {
    const pieces: Buffer[] = [];
    let end = offset;
    for (let chunk; (chunk = read(fd, offset, CHUNK)).length > 0; offset += chunk.length) {
      let start = 0;
      for (let stop; (stop = chunk.indexOf(NEWLINE, start)) >= 0; start = stop + 1) {
        const text =
          pieces.length > 0
            ? join([...pieces.splice(0), chunk.subarray(start, stop)])
            : chunk.toString('utf8', start, stop);
        yield { text, start: end, end: (end = offset + stop + 1), whole: true };
      }
      if (start < chunk.length) pieces.push(chunk.subarray(start));
    }
    if (pieces.length > 0) yield { text: join(pieces), start: end, end: offset, whole: false };
  } finally {
    closeSync(fd);
  }
}

export function lineAt(path: string, { start, end }: Span): string {
  const fd = openSync(path, 'r');
  try {
    return String(read(fd, start, end - start));
  } finally {
    closeSync(fd);
  }
}

/** A file's lines, the last first. */
export function* linesBackwards(path: string): Generator<string> {
  const fd = openSync(path, 'r');
  try {
    let pieces: Buffer[] = [];
    for (let end = fstatSync(fd).size; end > 0; end -= CHUNK) {
      let chunk = read(fd, Math.max(0, end - CHUNK), Math.min(end, CHUNK));
      for (let at; (at = chunk.lastIndexOf(NEWLINE)) >= 0; chunk = chunk.subarray(0, at)) {
        yield join([chunk.subarray(at + 1), ...pieces]);
        pieces = [];
      }
      pieces.unshift(chunk);
    }
    yield join(pieces);
  } finally {
    closeSync(fd);
  }
}

function read(fd: number, offset: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, readSync(fd, buffer, 0, length, offset));
}

function join(pieces: Buffer[]): string {
  return String(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));
}
