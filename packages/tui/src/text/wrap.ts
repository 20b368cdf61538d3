import { glyphs, glyphWidth } from './glyphs.js';
import { lineText, lineWidth, type Line, type Range, type Span } from './line.js';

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
  return cut(line, rowRanges(lineText(line), width, atWords));
}

/** A row takes at least one glyph, so that wrapping ends however narrow it is. */
function rowRanges(text: string, width: number, atWords: boolean): Range[] {
  const ranges: Range[] = [];
  let [start, at, used] = [0, 0, 0];
  let lastBreak = { end: 0, next: 0, used: 0 };
  for (const glyph of glyphs(text)) {
    const cells = glyphWidth(glyph);
    const isSpace = atWords && glyph === ' ';
    while (!isSpace && used + cells > width && at > start) {
      const { end, ...rest } = lastBreak.end > start ? lastBreak : { end: at, next: at, used };
      if (!atWords || text.slice(start, end).trim()) ranges.push([start, end]);
      start = rest.next;
      used -= rest.used;
    }
    const end = isSpace && lastBreak.next === at ? lastBreak.end : at;
    at += glyph.length;
    used += cells;
    // Chinese and Japanese have no spaces: a row may end after any wide character.
    if (isSpace || (atWords && cells === 2))
      lastBreak = { end: isSpace ? end : at, next: at, used };
  }
  return [...ranges, [start, atWords && lastBreak.next === at ? lastBreak.end : at]];
}

/** The parts of a line that lie in these ranges of its text, which are in order. */
function cut(line: Line, ranges: Range[]): Line[] {
  let [index, offset] = [0, 0];
  return ranges.map(([start, end]) => {
    const row: Span[] = [];
    for (let part = line[index]; part && offset < end; part = line[++index]) {
      const text = part.text.slice(Math.max(0, start - offset), end - offset);
      if (text) row.push({ text, style: part.style });
      if (offset + part.text.length > end) break;
      offset += part.text.length;
    }
    return row;
  });
}
