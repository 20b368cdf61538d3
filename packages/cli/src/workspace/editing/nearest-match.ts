import { numberLine, splitLines } from '../text-file.js';

/** Only the longest few lines of the wanted text are compared, which keeps the search linear. */
const PROBES = 6;
const COMPARED_CHARACTERS = 200;
const MIN_SIMILARITY = 0.4;
const MAX_SHOWN_LINES = 30;

/** Tells the model which lines of the text are most like those that it asked for. */
export function nearestMatch(text: string, wanted: string): string {
  const lines = splitLines(text);
  const wantedLines = splitLines(wanted);
  const start = bestStart(lines, wantedLines);
  if (start === undefined) return 'Nothing in the file is like it; read the file again.';

  const found = lines.slice(start, start + wantedLines.length);
  const isSame = (a: string[], b: string[]) => squeeze(a.join('')) === squeeze(b.join(''));
  const hint = isSame(found, wantedLines) ? ' differs only in white space' : '';
  // Of a long match, show the part where it first goes wrong.
  const firstMiss = found.findIndex((line, index) => !line.includes(wantedLines[index] ?? ''));
  const skipped = found.length > MAX_SHOWN_LINES ? Math.max(0, firstMiss - 3) : 0;
  const shown = found
    .slice(skipped, skipped + MAX_SHOWN_LINES)
    .map((line, index) => numberLine(start + skipped + index + 1, line));
  return `The nearest match${hint}:\n${shown.join('\n')}`;
}

function bestStart(lines: string[], wanted: string[]): number | undefined {
  const probes = wanted
    .map((line, offset) => ({ offset, length: line.length, pairs: pairsOf(line) }))
    .filter(({ pairs }) => pairs.size > 0)
    .sort((a, b) => b.pairs.size - a.pairs.size)
    .slice(0, PROBES);
  const scores = new Float64Array(lines.length);
  lines.forEach((line, index) => {
    const pairs = pairsOf(line);
    for (const probe of probes) {
      const start = index - probe.offset;
      const tieBreak = 0.001 / (1 + Math.abs(line.length - probe.length));
      if (start >= 0)
        scores[start] = (scores[start] ?? 0) + similarity(pairs, probe.pairs) + tieBreak;
    }
  });
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  return best > MIN_SIMILARITY * probes.length ? scores.indexOf(best) : undefined;
}

/** The pairs of neighbouring characters in a line, white space aside. */
function pairsOf(line: string): Set<number> {
  const text = squeeze(line.slice(0, COMPARED_CHARACTERS));
  const pairs = new Set<number>();
  for (let at = 1; at < text.length; at++) {
    pairs.add((text.charCodeAt(at - 1) << 16) | text.charCodeAt(at));
  }
  return pairs;
}

/** From 0 to 1. Missing pairs cost more than extra ones, since `wanted` may be part of a line. */
function similarity(line: Set<number>, wanted: Set<number>): number {
  let shared = 0;
  for (const pair of wanted) if (line.has(pair)) shared++;
  return shared / (wanted.size + (line.size - shared) / 4);
}

function squeeze(text: string): string {
  return text.replace(/\s+/g, '');
}
