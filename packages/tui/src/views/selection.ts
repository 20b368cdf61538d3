import type { Frame } from '../terminal/canvas.js';
import type { MouseInput } from '../terminal/input.js';
import { fromCells, lineText, toCells, type Cell, type Line } from '../text/line.js';

/** What the log draws at the start of a row, which is no part of the text. */
const GUTTER = /^ *[│┃┆] ?/;

/** Text being selected with the mouse. The screen holds still meanwhile, or it would slide away. */
export class Selection {
  readonly #rows: readonly Line[];
  readonly #anchor: MouseInput;
  #head: MouseInput;

  constructor({ rows }: Frame, anchor: MouseInput) {
    this.#rows = rows;
    this.#anchor = this.#head = anchor;
  }

  get isClick(): boolean {
    return this.#head.x === this.#anchor.x && this.#head.y === this.#anchor.y;
  }

  get text(): string {
    const rows = this.#rows.map((row, y) => this.#mark(row, y).filter(({ selected }) => selected));
    const [start, end] = this.#ends();
    const lines = rows
      .slice(start.y, end.y + 1)
      .map((cells) => lineText(cells).replace(GUTTER, '').trimEnd());
    // The first line begins wherever the drag did, so it has no say in the common indent.
    const indents = lines
      .slice(1)
      .filter(Boolean)
      .map((line) => line.search(/\S/));
    const indent = new RegExp(`^ {0,${Math.min(lines.length > 1 ? 999 : 0, ...indents)}}`);
    return lines.map((line) => line.replace(indent, '')).join('\n');
  }

  extend(to: MouseInput): void {
    this.#head = to;
  }

  frame(): Frame {
    const invert = (cell: Cell & { selected: boolean }) =>
      cell.selected ? { ...cell, style: { inverse: true } } : cell;
    return { rows: this.#rows.map((row, y) => fromCells(this.#mark(row, y).map(invert))) };
  }

  #ends(): [MouseInput, MouseInput] {
    const [a, b] = [this.#anchor, this.#head];
    return (a.y - b.y || a.x - b.x) <= 0 ? [a, b] : [b, a];
  }

  #mark(row: Line, y: number): (Cell & { selected: boolean })[] {
    const [start, end] = this.#ends();
    const from = y === start.y ? start.x : 0;
    const to = y === end.y ? end.x : Infinity;
    let x = 0;
    return toCells(row).map((cell) => {
      const selected = y >= start.y && y <= end.y && x + cell.width > from && x <= to;
      x += cell.width;
      return { ...cell, selected };
    });
  }
}
