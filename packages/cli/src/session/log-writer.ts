import { appendFileSync, closeSync, fdatasyncSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Span } from './lines.js';

/**
 * Appends lines, synchronously: what `append` returned from survives a `kill -9`.
 * Nothing is ever rewritten, not even a torn last line, which is closed and marked.
 */
export class LogWriter {
  readonly #fd: number;
  #size: number;

  constructor(path: string, now: () => number) {
    this.#fd = openSync(path, 'a+', 0o600);
    this.#size = fstatSync(this.#fd).size;
    if (this.#endsInMidLine()) {
      this.append(`\n${JSON.stringify({ type: 'log.torn', timestamp: now() })}`);
    }
  }

  append(line: string): Span {
    const bytes = Buffer.from(`${line}\n`);
    appendFileSync(this.#fd, bytes);
    return { start: this.#size, end: (this.#size += bytes.length) };
  }

  close(): void {
    try {
      fdatasyncSync(this.#fd);
    } catch {
      // The lines are written; some file systems just cannot promise more.
    }
    closeSync(this.#fd);
  }

  #endsInMidLine(): boolean {
    const size = this.#size;
    const last = Buffer.alloc(1);
    return size > 0 && readSync(this.#fd, last, 0, 1, size - 1) === 1 && last[0] !== 0x0a;
  }
}
