import { nearestMatch } from './nearest-match.js';
import { withLineEndsOf, withUnixLineEnds } from './text-file.js';

const MAX_LISTED_LINES = 10;

type Replaced = { ok: true; text: string } | { ok: false; problem: string };

/**
 * Replaces exact text, in which either kind of line end matches the other. All else stays as it
 * is, even in a file of mixed line ends.
 */
export function replaceExact(text: string, old: string, next: string, all = false): Replaced {
  const unix = withUnixLineEnds(text);
  const wanted = withUnixLineEnds(old);
  // Overlapping matches make a single replacement ambiguous too.
  const starts = findAll(unix, wanted, all ? wanted.length : 1);
  if (starts.length === 0) {
    return { ok: false, problem: `old_text was not found. ${nearestMatch(unix, wanted)}` };
  }
  if (starts.length > 1 && !all) return { ok: false, problem: ambiguity(unix, starts) };

  const replacement = withLineEndsOf(text, next);
  const originalIndex = indexMapper(text);
  let result = '';
  let kept = 0;
  for (const start of starts) {
    result += text.slice(kept, originalIndex(start)) + replacement;
    kept = originalIndex(start + wanted.length);
  }
  return { ok: true, text: result + text.slice(kept) };
}

function findAll(text: string, wanted: string, stride: number): number[] {
  const starts = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + stride)) {
    starts.push(at);
  }
  return starts;
}

/** Maps rising indexes of the text with Unix line ends to those of the text itself. */
function indexMapper(text: string): (index: number) => number {
  let dropped = 0;
  let next = text.indexOf('\r\n');
  return (index) => {
    for (; next >= 0 && next < index + dropped; next = text.indexOf('\r\n', next + 2)) dropped++;
    return index + dropped;
  };
}

function ambiguity(text: string, starts: number[]): string {
  const lines = starts
    .slice(0, MAX_LISTED_LINES)
    .map((start) => text.slice(0, start).split('\n').length);
  const list = [...new Set(lines)].join(', ') + (starts.length > lines.length ? ', …' : '');
  return `old_text occurs ${starts.length} times (line ${list}). Include more of the text around it, or set replace_all.`;
}
