import { withLineEndsOf, withPlainPunctuation } from '../text-file.js';
import { indentOf, reindenter, type IndentPair } from './indentation.js';
import { nearestMatch } from './nearest-match.js';
import type { Hunk } from './patch.js';

const exact = (line: string) => line.replace(/\r?\n$/, '');
const loose = (line: string) => withPlainPunctuation(line).replace(/\s+/g, ' ').trim();

/**
 * Applies the hunks in order; lines of context keep their bytes. `isLoose` says that one matched
 * only apart from white space or quotes. Throws for a hunk that has no place, or several.
 */
export function applyHunks(text: string, hunks: Hunk[]): { text: string; isLoose: boolean } {
  const lineEnd = withLineEndsOf(text, '\n');
  const isOpenEnded = text !== '' && !text.endsWith('\n');
  let lines: string[] = (isOpenEnded ? text + lineEnd : text).match(/[^\n]*\n/g) ?? [];
  let cursor = 0;
  let isLoose = false;

  for (const [index, hunk] of hunks.entries()) {
    const fail = (problem: string) => new Error(`hunk ${index + 1} ${problem}`);
    const wanted = oldLinesOf(hunk);
    const { starts, isAnchored } = placesOf(lines, hunk, cursor);
    const [start] = starts;
    if (start === undefined) {
      const sought = wanted.length > 0 ? wanted : hunk.anchors;
      throw fail(`was not found. ${nearestMatch(text, sought.join('\n'))}`);
    }
    // The same hunk several times over is meant for each place in turn.
    const alike = hunks.slice(index).filter((it) => oldLinesOf(it).join() === wanted.join());
    if (!isAnchored && starts.length > alike.length) {
      const where = starts.slice(0, 10).map((at) => at + 1);
      throw fail(`fits ${starts.length} places (line ${where.join(', ')}). Give more context.`);
    }

    const found = lines.slice(start, start + wanted.length);
    isLoose ||= found.some((line, nth) => exact(line) !== wanted[nth]);
    const made = newLinesOf(hunk, found, lineEnd);
    if (!made) throw fail(`is indented unlike the file. ${nearestMatch(text, wanted.join('\n'))}`);
    lines = lines.slice(0, start).concat(made, lines.slice(start + wanted.length));
    // The next hunk may quote this one's last lines of context again.
    const trailing = hunk.lines.length - 1 - hunk.lines.findLastIndex(({ sign }) => sign !== ' ');
    cursor = start + made.length - (trailing < hunk.lines.length ? trailing : 0);
  }
  const result = lines.join('');
  const withoutEnd = (it: string) =>
    text.endsWith('\r') ? it.slice(0, -lineEnd.length) : exact(it);
  return { text: isOpenEnded ? withoutEnd(result) : result, isLoose };
}

const oldLinesOf = ({ lines }: Hunk) =>
  lines.flatMap(({ sign, text }) => (sign === '+' ? [] : text));

/** Where the hunk could start: after its anchors and the cursor if it can, and exactly if it can. */
function placesOf(lines: string[], hunk: Hunk, cursor: number) {
  const wanted = oldLinesOf(hunk);
  const anchor = findAnchors(lines, hunk.anchors, cursor) ?? findAnchors(lines, hunk.anchors, 0);
  if (wanted.length === 0) {
    const isAppended = hunk.anchors.length === 0 || hunk.isAtEnd;
    const starts = isAppended ? [lines.length] : anchor === undefined ? [] : [anchor + 1];
    return { starts, isAnchored: true };
  }
  const last = lines.length - wanted.length;
  // An anchor is often quoted again, as the first line of context.
  const origins = anchor === undefined ? [cursor, 0] : [anchor];
  for (const from of hunk.isAtEnd ? [Math.max(0, last), ...origins] : origins) {
    for (const form of [exact, loose]) {
      const [have, want] = [lines.map(form), wanted.map(form)];
      const fits = (start: number) => want.every((line, nth) => have[start + nth] === line);
      const starts = [...have.keys()].slice(from).filter(fits);
      if (starts.length > 0) return { starts, isAnchored: anchor !== undefined };
    }
  }
  return { starts: [], isAnchored: false };
}

/** The line of the last anchor, if all are found in order. One may be just the start of its line. */
function findAnchors(lines: string[], anchors: string[], from: number): number | undefined {
  let found: number | undefined;
  for (const anchor of anchors.map(loose)) {
    const start = found === undefined ? from : found + 1;
    const rest = lines.slice(start).map(loose);
    const isPart = (line: string) =>
      line
        .split(anchor)
        .slice(1)
        .some((after) => !/^\w/.test(after));
    const index = rest.includes(anchor) ? rest.indexOf(anchor) : rest.findIndex(isPart);
    if (index < 0) return undefined;
    found = start + index;
  }
  return found;
}

/** Undefined if the depth of an added line is in doubt. */
function newLinesOf(hunk: Hunk, found: string[], lineEnd: string): string[] | undefined {
  const pairs = oldLinesOf(hunk).flatMap((line, nth): IndentPair[] =>
    line.trim() ? [[indentOf(line), indentOf(found[nth] ?? '')]] : [],
  );
  const reindent = reindenter(pairs);
  const made: string[] = [];
  let next = 0;
  for (const { sign, text } of hunk.lines) {
    if (sign === ' ') made.push(found[next] ?? '');
    if (sign !== '+') next++;
    else {
      const indent = text.trim() ? reindent(indentOf(text)) : indentOf(text);
      if (indent === undefined) return undefined;
      const neighbour = found[next - 1] ?? found[0] ?? lineEnd;
      made.push(withLineEndsOf(neighbour, `${indent}${text.slice(indentOf(text).length)}\n`));
    }
  }
  return made;
}
