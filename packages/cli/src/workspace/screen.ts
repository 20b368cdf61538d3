import { printable } from '../base/printable.js';

/** How far back a program can still redraw. */
const HELD_CHARACTERS = 8192;
/** Back to the start of the line, back some characters, or up some lines. */
// eslint-disable-next-line no-control-regex
const MOVE = /(\r|\x08+|\x1b\[[01]?G|\x1b\[\d*[ADF])/;
/** A percentage, a count such as 3/10, a bar, curl's meter, or a spinner. */
const PROGRESS =
  /\d ?%|(?<![\d/])\d+\/\d+(?![\d/])|[#=]{3}|[━█-▏⠁-⣿]|--:--|(\d:\d\d:\d\d +){2}|^.$/u;
/** A counter cannot be told from a file's lines, and may be redrawn without end. */
const MAX_KEPT_LINES = 10;
const LEFT_OUT = String.raw`[More lines that end in a carriage return are left out; tr '\r' '\n' shows them]`;

/**
 * Output as a terminal would have left it: of a progress bar, only the last drawing. Other text
 * that ends in a carriage return, as a file's line or a stray value may, stays as a line.
 */
export class Screen {
  #held = '';
  /** How far the cursor is from the end of the line. What is drawn next replaces that much. */
  #back = 0;
  /** The program has wiped the line or moved on it, so it does mean to draw over it. */
  #isRedrawn = false;
  /** How often a carriage return has ended a line since the last line feed. */
  #returns = 0;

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
    this.#isRedrawn ||= wipes(raw);
    if (!text) return;
    if (this.#back > 0 && !text.startsWith('\n')) this.#makeRoomFor(text);
    this.#back = 0;
    this.#held += text;
    if (!text.includes('\n')) return;
    this.#isRedrawn = wipes(raw.slice(raw.lastIndexOf('\n')));
    this.#returns = 0;
  }

  #makeRoomFor(text: string): void {
    const lineStart = this.#held.lastIndexOf('\n') + 1;
    const cut = Math.max(lineStart, this.#held.length - this.#back);
    const covered = this.#held.slice(cut);
    this.#held = this.#held.slice(0, cut);
    if (this.#isRedrawn || !covered.trim() || /^ +$/.test(text)) return;
    // Once some lines are kept, a gap among them would go unnoticed.
    if (this.#returns === 0 && PROGRESS.test(covered.trim())) return;
    if (this.#returns < MAX_KEPT_LINES) this.#held += `${covered}\n`;
    if (this.#returns++ === MAX_KEPT_LINES) this.#held += `${LEFT_OUT}\n`;
  }

  #move(code: string): void {
    this.#isRedrawn ||= code !== '\r';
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

const wipes = (raw: string) => ['\x1b[K', '\x1b[0K', '\x1b[2K'].some((code) => raw.includes(code));
