import { withLineEndsOf } from '../text-file.js';
import { exact, oldLinesOf, placesOf } from './hunk-places.js';
import { indentOf, reindenter, type IndentPair } from './indentation.js';
import { nearestMatch } from './nearest-match.js';
import type { Hunk } from './patch.js';

/** So many lines that fit in one place only show the place, whatever the `@@` line says. */
const TELLING_LINES = 3;

/**
 * Applies the hunks in order; lines of context keep their bytes. The `notes` tell of a match
 * that may not be the one meant. Throws for a hunk that has no place, or several.
 */
export function applyHunks(text: string, hunks: Hunk[]): { text: string; notes: string[] } {
  const lineEnd = withLineEndsOf(text, '\n');
  const isOpenEnded = text !== '' && !text.endsWith('\n');
  let lines: string[] = (isOpenEnded ? text + lineEnd : text).match(/[^\n]*\n/g) ?? [];
  let cursor = 0;
  const notes = new Set<string>();

  for (const [index, hunk] of hunks.entries()) {
    const fail = (problem: string) => new Error(`hunk ${index + 1} ${problem}`);
    const wanted = oldLinesOf(hunk);
    const { starts, isAnchored, isBeyond } = placesOf(lines, hunk, cursor);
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

    const went = `hunk ${index + 1} went to line ${start + 1}`;
    if (isBeyond && wanted.length < TELLING_LINES)
      notes.add(`${went}, past the block that its @@ line opens.`);
    else if (starts.length > alike.length)
      notes.add(`${went}, the first of ${starts.length} places that fit.`);

    const found = lines.slice(start, start + wanted.length);
    if (found.some((line, nth) => exact(line) !== wanted[nth])) {
      notes.add('a hunk matched only apart from white space or quotes.');
    }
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
  return { text: isOpenEnded ? withoutEnd(result) : result, notes: [...notes] };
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
