import { glyphs, glyphWidth, textWidth } from './glyphs.js';
import { printable } from './printable.js';
import { theme, type Style } from './theme.js';

export interface Span {
  readonly text: string;
  readonly style: Style;
}

export type Line = readonly Span[];

export type Range = [start: number, end: number];

export interface Point {
  x: number;
  y: number;
}

export interface Frame {
  rows: readonly Line[];
  /** Hidden when absent. */
  cursor?: Point;
}

export interface Size {
  width: number;
  height: number;
}

export interface Cell extends Span {
  readonly width: number;
}

/** The way in for all text: what has been through here cannot command the terminal. */
export function span(text: string, style: Style = theme.plain): Span {
  return { text: printable(text), style };
}

export const muted = (text: string): Span => span(text, theme.muted);
export const gap = (width: number): Span => span(' '.repeat(Math.max(0, width)));

export const lineText = (line: Line): string => line.map(({ text }) => text).join('');
export const lineWidth = (line: Line): number =>
  line.reduce((sum, { text }) => sum + textWidth(text), 0);

export function restyle(line: Line, change: Style): Line {
  return line.map(({ text, style }) => ({ text, style: { ...style, ...change } }));
}

/** Restyles the parts of a line that lie in these ranges of its text. */
export function restyleRanges(line: Line, ranges: readonly Range[], change: Style): Line {
  let offset = 0;
  return line.flatMap(({ text, style }) => {
    const start = offset;
    offset += text.length;
    const parts: Span[] = [];
    let done = 0;
    for (const [from, to] of ranges) {
      if (to <= start || from >= offset) continue;
      const at = Math.max(0, from - start);
      parts.push({ text: text.slice(done, at), style });
      parts.push({ text: text.slice(at, (done = to - start)), style: { ...style, ...change } });
    }
    return [...parts, { text: text.slice(done), style }].filter((part) => part.text);
  });
}

export function toCells(line: Line): Cell[] {
  return line.flatMap(({ text, style }) =>
    glyphs(text).map((glyph) => ({ text: glyph, style, width: glyphWidth(glyph) })),
  );
}

export function fromCells(cells: readonly Cell[]): Line {
  const spans: { text: string; style: Style }[] = [];
  for (const { text, style } of cells) {
    const last = spans.at(-1);
    if (last?.style === style) last.text += text;
    else spans.push({ text, style });
  }
  return spans;
}

/** No glyph is longer, in UTF-16 units, so text past this many for each column is never seen. */
const LONGEST_GLYPH = 50;

/** Makes one row of a line, ending in an ellipsis if it had to be cut. */
export function truncate(line: Line, width: number): Line {
  if (width <= 0) return [];
  const row = line.map(({ text, style }) => ({
    text: text.slice(0, (width + 1) * LONGEST_GLYPH).replaceAll('\n', ' ↵ '),
    style,
  }));
  if (lineWidth(row) <= width) return row;
  let used = 0;
  const kept = toCells(row).filter((cell) => (used += cell.width) < width);
  return [...fromCells(kept), span('…', kept.at(-1)?.style)];
}

/** Exactly `width` wide. */
export function fit(line: Line, width: number): Line {
  const row = truncate(line, width);
  return [...row, gap(width - lineWidth(row))];
}

/** One line at each end of a row. The left one gives way. */
export function spread(left: Line, right: Line, width: number): Line {
  const end = truncate(right, width);
  const room = width - lineWidth(end);
  return room === width ? truncate(left, width) : [...fit(left, room - 1), gap(room && 1), ...end];
}

export function join(lines: readonly Line[], separator: Span): Line {
  return lines.flatMap((line, index) => (index === 0 ? line : [separator, ...line]));
}

/** Puts `first` before the first row, and `rest` (or as much space) before the others. */
export function hang(
  first: Span,
  rows: readonly Line[],
  rest = gap(textWidth(first.text)),
): Line[] {
  return rows.map((row, index) => [index === 0 ? first : rest, ...row]);
}

export const indent = (prefix: Span, rows: readonly Line[]): Line[] => hang(prefix, rows, prefix);
