import { MAX_DIFF_CHARACTERS } from './limits.js';
import { characterStart } from './line-buffer.js';
import { splitLines, withUnixLineEnds } from './text-file.js';

/** Finding the shortest diff is quadratic in this; past it, all lines count as replaced. */
const MAX_CHANGED_LINES = 1000;

export interface Diff {
  /** In unified form. */
  text: string;
  added: number;
  removed: number;
}

/** `before` is undefined for a new file, and `after` for one that goes. */
export async function diffOf(name: string, before?: string, after?: string) {
  const { structuredPatch } = await import('diff');
  const [old, next] = [withUnixLineEnds(before ?? ''), withUnixLineEnds(after ?? '')];
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES };
  const hunks = structuredPatch('', '', old, next, '', '', options)?.hunks ?? [whole(old, next)];
  const body = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
  const label = (side: string, text?: string) => (text === undefined ? '/dev/null' : side + name);
  const header = `--- ${label('a/', before)}\n+++ ${label('b/', after)}\n`;
  return {
    text: shorten(`${header}${body.join('\n')}\n`),
    added: body.filter((line) => line.startsWith('+')).length,
    removed: body.filter((line) => line.startsWith('-')).length,
  } satisfies Diff;
}

function whole(before: string, after: string) {
  const removed = splitLines(before).map((line) => `-${line}`);
  const added = splitLines(after).map((line) => `+${line}`);
  const lines = [...removed, ...added];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines };
}

/** An empty range is named by the line before it. */
function range(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}

function shorten(diff: string): string {
  if (diff.length <= MAX_DIFF_CHARACTERS) return diff;
  const kept = diff.slice(0, characterStart(diff, MAX_DIFF_CHARACTERS));
  return `${kept}\n\\ The rest of the diff is left out\n`;
}
