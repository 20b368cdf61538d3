import { withLineEndsOf, withPlainPunctuation, withUnixLineEnds } from '../text-file.js';
import { carryOver, findLoosely } from './loose-match.js';
import { nearestMatch } from './nearest-match.js';

const MAX_LISTED_LINES = 10;
/** As `read_file` numbers a line, and as `cat -n` and other agents do. */
const LINE_NUMBER = /^ *\d+(?:\t|→|\| ?|: ?|$)/gm;

/** `inserted` is the new text as it was taken, and `note` tells of a match that was not exact. */
type Replaced =
  { ok: true; text: string; inserted: string; note?: string } | { ok: false; problem: string };

/**
 * Replaces `old`, or failing that the one place that differs from it only in white space, quotes or
 * pasted line numbers. All else stays as it is, even in a file of mixed line ends.
 */
export async function replace(
  text: string,
  old: string,
  next: string,
  all = false,
): Promise<Replaced> {
  const [wanted, replacement] = [withUnixLineEnds(old), withUnixLineEnds(next)];
  const attempt = async (from: string, to: string) =>
    replaceExact(text, from, to, all) ?? (await replaceLoosely(text, from, to));
  const direct = await attempt(wanted, replacement);
  if (direct) return direct;

  const bare = isNumbered(wanted) ? wanted.replace(LINE_NUMBER, '') : wanted;
  // A new line may well be a bare number, or a key such as `404: `.
  const separator = /^ *\d+(\t|→|\||:)/m.exec(wanted)?.[1];
  const unnumbered = replacement.replace(LINE_NUMBER, (number) =>
    separator && number.includes(separator) ? '' : number,
  );
  const result = bare !== wanted && bare.trim() ? await attempt(bare, unnumbered) : undefined;
  if (result?.ok) return { ...result, note: 'matched once its line numbers were left out' };
  const nearest = () => nearestMatch(withUnixLineEnds(text), bare);
  return result ?? { ok: false, problem: `old_text was not found. ${nearest()}` };
}

/** The first line may have been copied from after its number. */
function isNumbered(text: string): boolean {
  const lines = text.replace(/\n$/, '').split('\n');
  return lines.slice(lines.length > 1 ? 1 : 0).every((line) => line.search(LINE_NUMBER) === 0);
}

/** Either kind of line end matches the other. */
function replaceExact(text: string, old: string, next: string, all: boolean): Replaced | undefined {
  const unix = withUnixLineEnds(text);
  // Overlapping matches make a single replacement ambiguous too.
  const starts = findAll(unix, old, all ? old.length : 1);
  if (starts.length === 0) return undefined;
  if (starts.length > 1 && !all) {
    const advice = 'Include more of the text around it, or set replace_all.';
    const problem = `old_text occurs ${starts.length} times (${linesAt(unix, starts)}). ${advice}`;
    return { ok: false, problem };
  }

  const originalIndex = indexMapper(text);
  const [head, tail] = sharedEnds(old, next);
  const replacement = withLineEndsOf(text, next.slice(head, next.length - tail));
  let result = '';
  let kept = 0;
  for (const start of starts) {
    result += text.slice(kept, originalIndex(start + head)) + replacement;
    kept = originalIndex(start + old.length - tail);
  }
  return { ok: true, text: result + text.slice(kept), inserted: next };
}

async function replaceLoosely(
  text: string,
  old: string,
  next: string,
): Promise<Replaced | undefined> {
  const spans = findLoosely(text, old);
  const [span] = spans;
  if (!span) return undefined;
  const found = text.slice(span.start, span.end);
  const starts = spans.map(({ start }) => start);
  const where = `${linesAt(text, starts)} apart from ${differenceOf(found, old)}`;
  if (spans.length > 1) {
    const advice = 'Copy one exactly, with more of the text around it.';
    return { ok: false, problem: `old_text is not there as written, but fits ${where}. ${advice}` };
  }
  const replacement = await carryOver(text, span, old, next);
  if (replacement === undefined) {
    const cause = 'old_text is indented unlike the file, so the depth of new_text is unclear.';
    return { ok: false, problem: `${cause} ${nearestMatch(withUnixLineEnds(text), old)}` };
  }
  const result = text.slice(0, span.start) + replacement + text.slice(span.end);
  return { ok: true, text: result, inserted: next, note: `matched ${where}` };
}

function differenceOf(found: string, written: string): string {
  const [a, b] = [withUnixLineEnds(found), written];
  if (a.toWellFormed() === b) return 'bytes that are not UTF-8';
  if (a.replace(/\s/g, '') === b.replace(/\s/g, '')) return 'white space';
  const isSpacedAlike = withPlainPunctuation(a) === withPlainPunctuation(b);
  return isSpacedAlike ? 'curly quotes or dashes' : 'white space and quotes';
}

/** How many characters at the start and at the end are the same, and so need no rewriting. */
function sharedEnds(old: string, next: string): [head: number, tail: number] {
  const most = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === next[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  return [head, tail];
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

function linesAt(text: string, starts: number[]): string {
  const lines = starts
    .slice(0, MAX_LISTED_LINES)
    .map((start) => text.slice(0, start).split('\n').length);
  return `line ${[...new Set(lines)].join(', ')}${starts.length > lines.length ? ', …' : ''}`;
}
