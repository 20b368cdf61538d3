import { withPlainPunctuation } from '../text-file.js';
import { indentOf } from './indentation.js';
import type { Hunk } from './patch.js';

export const exact = (line: string) => line.replace(/\r?\n$/, '');
const loose = (line: string) => withPlainPunctuation(line).replace(/\s+/g, ' ').trim();

export const oldLinesOf = ({ lines }: Hunk) =>
  lines.flatMap(({ sign, text }) => (sign === '+' ? [] : text));

interface Places {
  starts: number[];
  /** Its anchors settle that the first place is the one meant. */
  isAnchored: boolean;
  /** It fits only past the block, such as a function, that its last anchor opens. */
  isBeyond?: boolean;
}

/** Where the hunk could start: in its anchor's block or after the cursor, and exactly if it can. */
export function placesOf(lines: string[], hunk: Hunk, cursor: number): Places {
  const wanted = oldLinesOf(hunk);
  const anchor = findAnchors(lines, hunk.anchors, cursor) ?? findAnchors(lines, hunk.anchors, 0);
  if (wanted.length === 0) {
    const isAppended = hunk.anchors.length === 0 || hunk.isAtEnd;
    const starts = isAppended ? [lines.length] : anchor === undefined ? [] : [anchor + 1];
    return { starts, isAnchored: true };
  }

  const fitting = (form: typeof exact) => {
    const [have, want] = [lines.map(form), wanted.map(form)];
    return [...have.keys()].filter((start) =>
      want.every((line, nth) => have[start + nth] === line),
    );
  };
  const exactly = fitting(exact);
  let loosely: number[] | undefined;
  const within = (from: number, to = lines.length, isStrict = false) => {
    const isIn = (start: number) => from <= start && start < to;
    const fits = isStrict || exactly.some(isIn) ? exactly : (loosely ??= fitting(loose));
    return fits.some(isIn) ? fits.filter(isIn) : undefined;
  };
  const atEnd = hunk.isAtEnd ? within(Math.max(0, lines.length - wanted.length)) : undefined;
  if (atEnd) return { starts: atEnd, isAnchored: true };
  if (anchor === undefined) return { starts: within(cursor) ?? within(0) ?? [], isAnchored: false };

  // An anchor is often quoted again, as the first line of context.
  const end = endOfBlock(lines, anchor);
  const isStrict = exactly.some((start) => start >= anchor);
  const starts = within(anchor, end, isStrict);
  // The hunk before may have been in a block of the same name, and this one meant for that too.
  const opening = loose(lines[anchor] ?? '');
  const twin = lines.slice(0, cursor).findLastIndex((line) => loose(line) === opening);
  const twinEnd = twin >= 0 && anchor >= cursor ? endOfBlock(lines, twin) : undefined;
  const inTwin = twinEnd === undefined ? undefined : within(cursor, twinEnd, isStrict);
  if (inTwin) return { starts: [...inTwin, ...(starts ?? [])], isAnchored: !starts };
  return { starts: starts ?? within(anchor) ?? [], isAnchored: true, isBeyond: !starts };
}

/** The first line after the block that a line opens, by indentation. Undefined if it opens none. */
function endOfBlock(lines: string[], start: number): number | undefined {
  const depth = indentOf(lines[start] ?? '').length;
  const isDeeper = (line: string) => line.trim() !== '' && indentOf(line).length > depth;
  const isAnother = (line: string) => !isDeeper(line) && /^\s*[^\s{})\]]/.test(line);
  const rest = lines.slice(start + 1);
  const length = rest.some(isAnother) ? rest.findIndex(isAnother) : rest.length;
  return rest.slice(0, length).some(isDeeper) ? start + 1 + length : undefined;
}

/** The line of the last anchor, if all are found in order. One may be just a part of its line. */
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
    // A comment may mention it, and a Markdown heading only looks like one.
    const isCode = (line: string) =>
      isPart(line) &&
      (!/^(# |\/[/*]|\* |-- )/.test(line) || line.replace(/^# /, '').startsWith(anchor));
    const indexes = [rest.indexOf(anchor), rest.findIndex(isCode), rest.findIndex(isPart)];
    const index = indexes.find((it) => it >= 0);
    if (index === undefined) return undefined;
    found = start + index;
  }
  return found;
}
