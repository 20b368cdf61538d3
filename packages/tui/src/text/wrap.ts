import { fromCells, lineWidth, toCells, type Cell, type Line, type Span } from './line.js';

/** Breaks prose into rows, between words where it can. */
export function wrap(line: Line, width: number): Line[] {
  return splitLines(line).flatMap((part) => fold(part, width, true));
}

/** Breaks code into rows at the edge, keeping every space. */
export function wrapCode(line: Line, width: number): Line[] {
  return splitLines(line).flatMap((part) => fold(part, width, false));
}

export function splitLines(line: Line): Line[] {
  let current: Span[] = [];
  const lines = [current];
  for (const { text, style } of line) {
    text.split('\n').forEach((part, index) => {
      if (index > 0) lines.push((current = []));
      if (part) current.push({ text: part, style });
    });
  }
  return lines;
}

function fold(line: Line, width: number, atWords: boolean): Line[] {
  if (lineWidth(line) <= width) return [line];
  const cells = toCells(line);
  const rows: Line[] = [];
  for (let start = 0; start < cells.length;) {
    const edge = edgeOfRow(cells, start, width);
    const end = atWords ? lastBreak(cells, start, edge) : edge;
    rows.push(fromCells(cells.slice(start, end)));
    start = end;
    while (atWords && cells[start]?.text === ' ') start++;
  }
  return rows;
}

/** Takes at least one cell, so that wrapping ends however narrow the row. */
function edgeOfRow(cells: readonly Cell[], start: number, width: number): number {
  let end = start;
  let used = 0;
  while (end < cells.length && (used += cells[end]?.width ?? 0) <= width) end++;
  return Math.max(end, start + 1);
}

/** Chinese and Japanese have no spaces: a row may end after any wide character. */
function lastBreak(cells: readonly Cell[], start: number, edge: number): number {
  if (edge >= cells.length) return edge;
  for (let end = edge; end > start; end--) {
    const before = cells[end - 1];
    if (before?.width === 2 || (cells[end]?.text === ' ' && before?.text !== ' ')) return end;
  }
  return edge;
}
