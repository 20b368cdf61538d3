import { withLineEndsOf, withPlainPunctuation, withUnixLineEnds } from '../text-file.js';
import { indentOf, reindenter, type IndentPair } from './indentation.js';

const TOKEN = /[\p{L}\p{M}\p{N}_]+|[^\s\u200b]/gu;
const MAX_MATCHES = 10;
/** Aligning two texts is quadratic in this; past it, the new text is taken as it is. */
const MAX_CHANGED_TOKENS = 2000;

/** Words and marks, and the white space before, between and after them. */
interface Tokens {
  tokens: string[];
  gaps: string[];
}

export interface Span {
  start: number;
  end: number;
}

const tokenize = (text: string): Tokens => ({
  tokens: text.match(TOKEN) ?? [],
  gaps: text.split(TOKEN),
});

const gapOf = ({ gaps }: Tokens, index: number) => gaps.at(index) ?? '';

/** Where the text has the same words and marks as `wanted`, whatever its white space and quotes. */
export function findLoosely(text: string, wanted: string): Span[] {
  const [file, sought] = [tokenize(text), tokenize(wanted)];
  if (sought.tokens.length === 0) return [];
  const spell = ({ tokens }: Tokens) => withPlainPunctuation(` ${tokens.join(' ')} `);
  const [haystack, needle] = [spell(file), spell(sought)];

  const spans: Span[] = [];
  // The token that begins at `counted` in the haystack, and where the gap before it is in the text.
  let [counted, index, offset] = [0, 0, 0];
  const lengthOf = (at: number) => gapOf(file, at).length + (file.tokens[at]?.length ?? 0);
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + 1)) {
    for (; counted < at; counted = haystack.indexOf(' ', counted + 1)) offset += lengthOf(index++);
    const last = index + sought.tokens.length;
    const [before, after] = [gapOf(file, index), gapOf(file, last)];
    const lead = leadingPart(before, gapOf(sought, 0), index === 0);
    const trail = trailingPart(after, gapOf(sought, -1), last === file.tokens.length);
    if (lead === undefined || trail === undefined) continue;
    const end = sought.tokens.reduce((sum, _, nth) => sum + lengthOf(index + nth), offset);
    const span = { start: offset + before.length - lead.length, end: end + trail.length };
    if (spans.push(span) === MAX_MATCHES) break;
  }
  return spans;
}

/** The end of a gap that the model's leading white space stands for. Undefined if it cannot. */
function leadingPart(gap: string, written: string, isFirst: boolean): string | undefined {
  if (!written) return '';
  const fits = written === ' ' ? gap !== '' : gap.includes('\n');
  if (!fits && !isFirst) return undefined;
  const breaks = written.split('\n').length - 1;
  return (
    new RegExp(`(\\r?\\n[^\\n]*){1,${breaks || 1}}$`).exec(breaks ? gap : '')?.[0] ?? tail(gap)
  );
}

function trailingPart(gap: string, written: string, isLast: boolean): string | undefined {
  if (!written) return '';
  const breaks = written.split('\n').length - 1;
  if (!isLast && !(breaks ? gap.includes('\n') : gap)) return undefined;
  const spaces = written.endsWith('\n') ? '' : '[^\\r\\n]*';
  return new RegExp(`^([^\\n]*\\n){0,${breaks}}${spaces}`).exec(gap)?.[0];
}

/** A gap's line ends, and the indentation after them. */
const head = (gap: string) => gap.slice(0, gap.lastIndexOf('\n') + 1);
const tail = (gap: string) => gap.slice(gap.lastIndexOf('\n') + 1);

/**
 * What goes in the span's place: the change from `old` to `next`, made to the file's own text, so
 * that what the model only quoted keeps its bytes. Undefined if a new line's depth is in doubt.
 */
export async function carryOver(text: string, span: Span, old: string, next: string) {
  const found = text.slice(span.start, span.end);
  const [file, from, to] = [found, withUnixLineEnds(old), withUnixLineEnds(next)].map(tokenize) as [
    Tokens,
    Tokens,
    Tokens,
  ];
  const origins = await originsOf(from.tokens, to.tokens);
  const lineStart = text.slice(0, span.start).lastIndexOf('\n') + 1;
  const reindent = reindenter(indentPairs(from, file, text.slice(lineStart, span.start)));
  const unused = new Set(from.gaps.keys());

  function gapAt(index: number): string | undefined {
    const gap = gapOf(to, index);
    const isLast = index === to.tokens.length;
    const left = index === 0 ? 0 : (origins[index - 1] ?? NaN) + 1;
    const right = isLast ? from.tokens.length : (origins[index] ?? NaN);
    // The gaps at the two ends are partial, and stand only for each other.
    const isPeer = (at: number) =>
      unused.has(at) && (at > 0 || index === 0) && (at < from.tokens.length || isLast);
    const same = [left, right].find((at) => isPeer(at) && from.gaps[at] === gap);
    if (same !== undefined && unused.delete(same)) return file.gaps[same];

    const startsLine = gap.includes('\n') || (index === 0 && from.gaps[0] !== '');
    if (!startsLine) return gap;
    const keepsEnds = unused.has(left) && head(gapOf(from, left)) === head(gap);
    const ends = keepsEnds && unused.delete(left) && head(gapOf(file, left));
    const indent = isLast && !tail(gap) ? '' : reindent(tail(gap));
    return indent === undefined ? undefined : (ends || withLineEndsOf(text, head(gap))) + indent;
  }

  // Curly quotes that the file lacks are a slip of the model's, in its new text too.
  const isSlip = (token: string) => from.tokens.includes(token) && !found.includes(token);
  const tokens = to.tokens.map((token, index) => {
    const kept = file.tokens[origins[index] ?? -1];
    return kept ?? (isSlip(token) ? withPlainPunctuation(token) : token);
  });
  const gaps = to.gaps.map((_, index) => gapAt(index));
  if (gaps.includes(undefined)) return undefined;
  return gaps.map((gap, index) => gap + (tokens[index] ?? '')).join('');
}

/** For each new token, the index of the old one that it repeats. */
async function originsOf(old: string[], next: string[]): Promise<(number | undefined)[]> {
  const { diffArrays } = await import('diff');
  let index = 0;
  const parts = diffArrays(old, next, { maxEditLength: MAX_CHANGED_TOKENS }) ?? [];
  return parts.flatMap(({ value, added, removed }) => {
    const origins = value.map(() => (added ? undefined : index++));
    return removed ? [] : origins;
  });
}

/** `before` is what comes before the match on its first line. */
function indentPairs(written: Tokens, actual: Tokens, before: string): IndentPair[] {
  const pairs = written.tokens.flatMap((_, index): IndentPair[] => {
    const [a, b] = [gapOf(written, index), gapOf(actual, index)];
    const startsLine = index === 0 ? a !== '' : a.includes('\n') && b.includes('\n');
    return startsLine ? [[tail(a), tail(b)]] : [];
  });
  // Text that starts at a word says nothing of its first line's depth, unless all of it is shifted.
  const shift = indentOf(before);
  const isShifted = pairs.length > 0 && pairs.every(([a, b]) => b === shift + a);
  return isShifted ? [['', shift], ...pairs] : pairs;
}
