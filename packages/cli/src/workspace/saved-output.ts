import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { plural } from '../base/format.js';
import { causeOf } from './file-errors.js';
import { characterStart } from './line-buffer.js';

/** The tail gets more of the room: that is where a command says how it went. */
const HEAD_SHARE = 0.35;

/** Collects text of any length in bounded memory. What will not fit the limit goes to a file. */
export class SavedOutput {
  readonly #folder: string;
  readonly #limit: number;
  readonly #hash = createHash('sha256');
  #head = '';
  #tail = '';
  #length = 0;
  #lineEnds = 0;
  #draft: string | undefined;
  #failure: string | undefined;

  constructor(folder: string, limit: number) {
    this.#folder = folder;
    this.#limit = limit;
  }

  get lines(): number {
    return this.#lineEnds + (/[^\n]/.test(this.#tail.slice(-1)) ? 1 : 0);
  }

  write(text: string): void {
    this.#length += text.length;
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) this.#lineEnds++;
    if (this.#length > this.#limit) this.#save(this.#draft ? text : this.#head + text);
    if (this.#head.length < this.#limit) this.#head = (this.#head + text).slice(0, this.#limit);
    this.#tail = (this.#tail + text).slice(-this.#limit);
  }

  /** The text if it fits; if not, its head and tail round a note of where the whole is. */
  finish(): string {
    if (!this.#draft) return this.#head;
    // Named by content, so that the same output twice reads the same to the loop guard.
    const path = join(this.#folder, `${this.#hash.digest('hex').slice(0, 12)}.txt`);
    this.#attempt((draft) => renameSync(draft, path));
    const size = `${plural(this.lines, 'line')}, ${plural(this.#length, 'character')}`;
    const note = this.#failure
      ? `[Middle left out. The whole (${size}) could not be saved: ${this.#failure}.]`
      : `[Middle left out. The whole (${size}) is in ${path}]`;
    const room = Math.max(0, this.#limit - note.length - 2);
    const headRoom = Math.floor(room * HEAD_SHARE);
    return `${headOf(this.#head, headRoom)}\n${note}\n${tailOf(this.#tail, room - headRoom)}`;
  }

  /** Writes without yielding, which holds back a command that prints faster than the disk takes. */
  #save(text: string): void {
    const isFirst = !this.#draft;
    this.#draft ??= join(this.#folder, `${randomUUID()}.part`);
    this.#hash.update(text);
    this.#attempt((draft) => {
      if (isFirst) mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      appendFileSync(draft, text, { mode: 0o600 });
    });
  }

  #attempt(action: (draft: string) => void): void {
    if (!this.#draft || this.#failure) return;
    try {
      action(this.#draft);
    } catch (error) {
      this.#failure = causeOf(error);
      try {
        rmSync(this.#draft);
      } catch {
        // It was never made.
      }
    }
  }
}

/** Whole lines, unless that would waste half of the room. */
function headOf(text: string, room: number): string {
  const lineEnd = text.lastIndexOf('\n', room);
  return text.slice(0, lineEnd > room / 2 ? lineEnd : characterStart(text, room));
}

function tailOf(text: string, room: number): string {
  const start = text.length - room;
  const lineEnd = text.indexOf('\n', start);
  const isNear = lineEnd >= 0 && lineEnd < start + room / 2;
  return text.slice(isNear ? lineEnd + 1 : characterStart(text, start + 1));
}
