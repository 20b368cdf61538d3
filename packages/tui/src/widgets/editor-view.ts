import { clamp } from '../text/format.js';
import {
  gap,
  lineWidth,
  muted,
  span,
  truncate,
  type Frame,
  type Line,
  type Point,
  type Size,
  type Span,
} from '../text/line.js';
import { theme } from '../text/theme.js';
import type { Editor, Unit } from './editor.js';

interface EditorLayout {
  rows: Line[];
  cursor: Point;
  /** Where each position of the cursor is, from before the first unit to after the last. */
  points: Point[];
}

/** Wraps the editor's text between words, leaving the last column to the cursor. */
export function layOut({ units, cursor }: Editor, width: number): EditorLayout {
  const shapes = units.map((unit) => shape(unit, width - 1));
  const widths = shapes.map(lineWidth);
  const rows: Span[][] = [[]];
  const points: Point[] = [];
  let x = 0;
  const newRow = () => {
    rows.push([]);
    x = 0;
  };
  units.forEach((unit, index) => {
    const needed = widthOfWord(units, widths, index, width);
    if (x > 0 && x + needed > (unit.text === ' ' ? width : width - 1)) newRow();
    points.push({ x, y: rows.length - 1 });
    rows.at(-1)?.push(...(shapes[index] ?? []));
    x += widths[index] ?? 0;
    if (unit.text === '\n' || x >= width) newRow();
  });
  const end = { x, y: rows.length - 1 };
  points.push(end);
  return { rows, points, cursor: points[cursor] ?? end };
}

/** The position one row up or down from the cursor, if there is such a row. */
export function positionBeside({ points, cursor }: EditorLayout, rows: -1 | 1): number | undefined {
  const index = points.findLastIndex(({ x, y }) => y === cursor.y + rows && x <= cursor.x);
  return index < 0 ? undefined : index;
}

function shape({ text, label }: Unit, width: number): Line {
  if (text === '\n') return [];
  return label ? truncate([span(label, theme.violet)], width) : [span(text)];
}

/** At the start of a word that fits a row, all of it. Anywhere else, the one unit. */
function widthOfWord(
  units: readonly Unit[],
  widths: number[],
  start: number,
  limit: number,
): number {
  const inWord = (index: number) => /^\S/.test(units[index]?.text ?? '');
  const own = widths[start] ?? 0;
  if (!inWord(start) || inWord(start - 1)) return own;
  let total = 0;
  for (let index = start; inWord(index) && total < limit; index++) total += widths[index] ?? 0;
  return total < limit ? total : own;
}

export const PROMPT_WIDTH = 2;

/** An editor behind a prompt, scrolled to its cursor, with arrows where text is out of sight. */
export function editorFrame(editor: Editor, size: Size, placeholder: string): Required<Frame> {
  const width = size.width - PROMPT_WIDTH;
  const { rows, cursor } = layOut(editor, width);
  if (editor.isEmpty) rows[0] = truncate([muted(placeholder)], width);
  const top = clamp(cursor.y - Math.floor(size.height / 2), 0, rows.length - size.height);
  const end = top + size.height;

  const margin = (y: number) => {
    if (y === 0) return span('❯ ', theme.title);
    if (y === top) return muted('↑ ');
    return y === end - 1 && end < rows.length ? muted('↓ ') : gap(PROMPT_WIDTH);
  };
  return {
    rows: rows.slice(top, end).map((row, index) => [margin(top + index), ...row]),
    cursor: { x: cursor.x + PROMPT_WIDTH, y: cursor.y - top },
  };
}
