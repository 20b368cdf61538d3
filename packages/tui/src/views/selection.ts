import {
  fromCells,
  lineText,
  toCells,
  type Cell,
  type Frame,
  type Line,
  type Point,
} from '../text/line.js';

/** What the log draws at the start and the end of a row, which is no part of the text. */
const GUTTER = /^ *[│┃┆] ?| │ *$/g;

/** Text being selected with the mouse. It keeps the rows of the press, which would slide away. */
export interface Selection {
  rows: readonly Line[];
  anchor: Point;
  head: Point;
}

export const isClick = ({ anchor, head }: Selection): boolean =>
  head.x === anchor.x && head.y === anchor.y;

export function selectedText(selection: Selection): string {
  const [start, end] = ends(selection);
  const lines = markedCells(selection)
    .slice(start.y, end.y + 1)
    .map((cells) => lineText(cells.filter(({ selected }) => selected)))
    .map((text) => text.replace(GUTTER, '').trimEnd());
  // The first line begins wherever the drag did, so it has no say in the common indent.
  const indents = lines
    .slice(1)
    .filter(Boolean)
    .map((line) => line.search(/\S/));
  const indent = new RegExp(`^ {0,${Math.min(lines.length > 1 ? 999 : 0, ...indents)}}`);
  return lines.map((line) => line.replace(indent, '')).join('\n');
}

export function selectionFrame(selection: Selection): Frame {
  const rows = markedCells(selection).map((cells) =>
    fromCells(cells.map((cell) => (cell.selected ? { ...cell, style: { inverse: true } } : cell))),
  );
  return { rows };
}

function ends({ anchor, head }: Selection): [Point, Point] {
  return (anchor.y - head.y || anchor.x - head.x) <= 0 ? [anchor, head] : [head, anchor];
}

function markedCells(selection: Selection): (Cell & { selected: boolean })[][] {
  const [start, end] = ends(selection);
  return selection.rows.map((row, y) => {
    const from = y === start.y ? start.x : 0;
    const to = y === end.y ? end.x : Infinity;
    let x = 0;
    return toCells(row).map((cell) => {
      const selected = y >= start.y && y <= end.y && x + cell.width > from && x <= to;
      x += cell.width;
      return { ...cell, selected };
    });
  });
}
