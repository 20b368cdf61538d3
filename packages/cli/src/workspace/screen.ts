import { printable } from '../base/printable.js';

/** How far back a program can still redraw. */
const HELD_CHARACTERS = 8192;
/** Back to the start of the line, back some characters, or up some lines. */
// eslint-disable-next-line no-control-regex
const MOVE = /(\r|\x08+|\x1b\[[01]?G|\x1b\[\d*[ADF])/;

/** Output as a terminal would have left it: of a progress bar, only the last drawing. */
export class Screen {
  #held = '';
  /** How far the cursor is from the end of the line. What is drawn next replaces that much. */
  #back = 0;

  constructor(private readonly redact: (text: string) => string) {}

  /** The latest text, which may yet be drawn over. */
  get held(): string {
    return this.#held;
  }

  /** Returns the text that can no longer change, without control characters. */
  write(raw: string): string {
    // Most output has no move, and these find that out far sooner than a pattern does.
    const mayMove = ['\r', '\b', '\x1b'].some((code) => raw.includes(code));
    const parts = mayMove ? raw.replace(/\r+\n/g, '\n').split(MOVE) : [raw];
    parts.forEach((part, index) => (index % 2 ? this.#move(part) : this.#draw(part)));
    const excess = this.#held.length - HELD_CHARACTERS;
    if (excess <= 0) return '';
    const cut = this.#held.indexOf('\n', excess) + 1 || this.#held.length;
    const settled = this.#held.slice(0, cut);
    this.#held = this.#held.slice(cut);
    return settled;
  }

  flush(): string {
    const rest = this.#held;
    this.#held = '';
    return rest;
  }

  #draw(raw: string): void {
    // A key may have had a colour code in the middle of it.
    const text = this.redact(printable(raw));
    if (!text) return;
    if (this.#back > 0 && !text.startsWith('\n')) {
      const lineStart = this.#held.lastIndexOf('\n') + 1;
      this.#held = this.#held.slice(0, Math.max(lineStart, this.#held.length - this.#back));
    }
    this.#back = 0;
    this.#held += text;
  }

  #move(code: string): void {
    const count = code.startsWith('\b') ? code.length : Number(code.slice(2, -1)) || 1;
    if (/[AF]$/.test(code)) this.#erase(count);
    else this.#back += /[\rG]$/.test(code) ? Infinity : count;
  }

  /** Takes back the current line, and as many before it. */
  #erase(lines: number): void {
    let end = this.#held.length;
    for (let left = lines; left >= 0 && end >= 0; left--) {
      end = end === 0 ? -1 : this.#held.lastIndexOf('\n', end - 1);
    }
    this.#held = this.#held.slice(0, end + 1);
  }
}
