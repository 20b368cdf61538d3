import { fit, gap, join, lineWidth, muted, type Line } from './line.js';
import { wrap } from './wrap.js';

type Align = 'left' | 'center' | 'right' | null;

const GUTTER = 2;
const MIN_COLUMN = 4;

/** Lays cells out in columns. Where they do not fit, the widest wrap, or each row becomes a list. */
export function table(header: Line[], rows: Line[][], align: Align[], width: number): Line[] {
  const room = width - GUTTER * (header.length - 1);
  if (room < MIN_COLUMN * header.length) {
    return [header, ...rows].flatMap((cells) => wrap(join(cells, muted(' | ')), width));
  }
  const natural = header.map((title, column) =>
    rows.reduce((most, row) => Math.max(most, lineWidth(row[column] ?? [])), lineWidth(title)),
  );
  const widths = shrink(natural, room);
  const rule = widths.map((columns) => [muted('─'.repeat(columns))]);
  return [header, rule, ...rows].flatMap((cells) => tableRow(cells, widths, align));
}

function shrink(widths: number[], room: number): number[] {
  let cap = room;
  while (widths.reduce((sum, width) => sum + Math.min(width, cap), 0) > room) cap--;
  return widths.map((width) => Math.min(width, cap));
}

function tableRow(cells: Line[], widths: number[], align: Align[]): Line[] {
  const wrapped = widths.map((width, column) => wrap(cells[column] ?? [], width));
  const height = Math.max(...wrapped.map((rows) => rows.length));
  return Array.from({ length: height }, (_, row) => {
    const parts = widths.map((width, column) => {
      const text = wrapped[column]?.[row] ?? [];
      return align[column] === 'right' ? [gap(width - lineWidth(text)), ...text] : fit(text, width);
    });
    return join(parts, gap(GUTTER));
  });
}
