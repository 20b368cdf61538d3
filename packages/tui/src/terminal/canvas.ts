import blessed from 'blessed';
import { Duplex, PassThrough } from 'node:stream';
import { glyphs, glyphWidth } from '../text/glyphs.js';
import type { Frame, Line, Size, Span } from '../text/line.js';
import type { Palette } from './palette.js';

type BlessedCell = [attributes: number, text: string];
type BlessedRow = BlessedCell[] & { dirty?: boolean };

/**
 * The private members of a blessed screen, which no other file touches. Its widgets take text with
 * tags and escape codes in it, parse it again for each frame and misjudge the width of emoji. So
 * cells go straight into its buffers, and blessed does what it is good at: sending the difference.
 */
interface Screen {
  /** The next frame, and what the terminal shows now. */
  lines: BlessedRow[];
  olines: BlessedRow[];
  program: Record<'flush' | 'showCursor' | 'hideCursor', () => void> & {
    cols: number;
    rows: number;
    cup(y: number, x: number): void;
  };
  tput: { brokenACS: boolean };
  alloc(): void;
  render(): void;
  destroy(): void;
}

const DEFAULT_COLOR = 0x1ff;
/** Equal to no cell's text, so the cell is sent again. */
const UNKNOWN = '\0';
/** Ends what `Palette.extras` began. */
const END_EXTRAS = '\x1b[29;49m';
const BLANK = (DEFAULT_COLOR << 9) | DEFAULT_COLOR;

/** blessed would answer each of these by ending the process, ahead of the host. */
const HIJACKED = ['uncaughtException', 'SIGINT', 'SIGTERM', 'SIGQUIT'];

/** The alternate screen, through blessed, which sends only the cells that changed. */
export class Canvas {
  readonly #screen: Screen;
  readonly #write: (text: string) => void;
  readonly #palette: Palette;
  #unsent = '';
  #cursor = '';

  constructor(size: Size, palette: Palette, write: (text: string) => void) {
    this.#palette = palette;
    this.#write = write;
    const sink = new Duplex({
      decodeStrings: false,
      write: (text: string, _encoding, done) => {
        this.#unsent += text;
        done();
      },
    });
    this.#screen = createScreen(Object.assign(sink, { columns: size.width, rows: size.height }));
    this.#flush();
  }

  /** Also forgets what the terminal shows, so the next frame is sent whole. */
  reset({ width, height }: Size): void {
    Object.assign(this.#screen.program, { cols: width, rows: height });
    // blessed pinned the scrolling region to the old height.
    this.#unsent += '\x1b[r';
    this.#screen.alloc();
  }

  draw({ rows, cursor }: Frame): void {
    const { lines, program } = this.#screen;
    lines.forEach((_, y) => this.#setRow(y, rows[y] ?? []));
    this.#screen.render();
    program.flush();
    if (!this.#unsent && this.#cursor === JSON.stringify(cursor)) return;
    this.#cursor = JSON.stringify(cursor);
    if (cursor) {
      program.cup(cursor.y, cursor.x);
      program.showCursor();
    } else {
      program.hideCursor();
    }
    this.#flush();
  }

  close(): void {
    this.#screen.destroy();
    this.#flush();
  }

  #setRow(y: number, line: Line): void {
    const { lines, olines, program } = this.#screen;
    const row: BlessedRow = [];
    for (const part of line) row.push(...this.#cells(part, row.length));
    while (row.length < program.cols) row.push([BLANK, ' ']);

    const shown = olines[y] ?? [];
    row.dirty = row.some(([style, text], x) => style !== shown[x]?.[0] || text !== shown[x][1]);
    // blessed steps over unchanged cells, which would skip escape codes and miscount wide glyphs.
    if (row.dirty && [...row, ...shown].some(([, text]) => text.length > 1))
      shown.forEach((cell) => (cell[1] = UNKNOWN));
    lines[y] = row;
  }

  #cells({ text, style }: Span, x: number): BlessedCell[] {
    const palette = this.#palette;
    const flags =
      (style.bold ? 1 : 0) | (palette.isUnderlined(style) ? 2 : 0) | (style.inverse ? 8 : 0);
    const attributes =
      (flags << 18) | ((palette.foreground(style) ?? DEFAULT_COLOR) << 9) | DEFAULT_COLOR;
    const cells: BlessedCell[] = [];
    for (const glyph of glyphs(text)) {
      const [at, width] = [x + cells.length, glyphWidth(glyph)];
      if (at + width > this.#screen.program.cols) break;
      if (width > 0) cells.push(...glyphCells(attributes, glyph, width, at));
    }
    const [first, last, extras] = [cells[0], cells.at(-1), palette.extras(style)];
    if (first && last && extras) {
      first[1] = extras + first[1];
      last[1] += END_EXTRAS;
    }
    return cells;
  }

  #flush(): void {
    this.#screen.program.flush();
    this.#write(this.#unsent);
    this.#unsent = '';
  }
}

/**
 * Terminals disagree on the width of an emoji or a ligature. Blanking its cells first, and naming
 * the column after them, keeps the rest of the row in place whatever this one thinks.
 */
function glyphCells(attributes: number, glyph: string, width: number, x: number): BlessedCell[] {
  if (width === 1 && glyph.length === 1) return [[attributes, glyph]];
  const first: BlessedCell = [attributes, `\x1b[${width}X${glyph}\x1b[${x + width + 1}G`];
  return width === 1 ? [first] : [first, [attributes, '']];
}

function createScreen(output: Duplex): Screen {
  const emitter: NodeJS.EventEmitter = process;
  const before = new Set(HIJACKED.flatMap((event) => emitter.listeners(event)));
  const screen = blessed.screen({
    input: new PassThrough(),
    output,
    // blessed misreads current terminfo files. Given a path that cannot exist, it falls back on
    // its own copy of that name, which every terminal in use understands.
    terminal: '/dev/null/xterm-256color',
    forceUnicode: true,
  }) as unknown as Screen;
  // Lines are drawn in Unicode, not in the VT100's alternate character set.
  screen.tput.brokenACS = true;
  for (const event of HIJACKED) {
    for (const listener of emitter.listeners(event)) {
      if (!before.has(listener)) emitter.off(event, listener as () => void);
    }
  }
  return screen;
}
