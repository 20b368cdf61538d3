import { diffWordsWithSpace, type Change } from 'diff';
import { extname } from 'node:path';
import type { DiffLine } from './diff.js';
import { share } from './format.js';
import { highlight } from './highlight.js';
import {
  fit,
  gap,
  hang,
  indent,
  muted,
  restyle,
  restyleRanges,
  span,
  type Line,
  type Range,
} from './line.js';
import { printable } from './printable.js';
import { theme, type Style } from './theme.js';
import { splitLines, wrapCode } from './wrap.js';

const SIGNS = {
  '+': { ...theme.good, bold: true, tint: 'added' },
  '-': { ...theme.danger, bold: true, tint: 'removed' },
} as const satisfies Record<string, Style>;

/** A longer hunk is coloured in parts, each of which the highlighter will take. */
const HIGHLIGHT_LINES = 200;
/** Past these, a change is a rewrite, and marking its words would say nothing. */
const COMPARED_CHARS = 5000;
const MOST_WORD_EDITS = 40;
/** How many added lines are tried for each removed one, and how much of it one must keep. */
const PARTNERS_TRIED = 8;
const LEAST_KEPT = 0.4;

/** Numbered lines in the colours of the file's language, tinted, with the changed words marked. */
export function diffRows(lines: readonly DiffLine[], width: number, path = ''): Line[] {
  const digits = String(lines.reduce((most, { number = 0 }) => Math.max(most, number), 0)).length;
  return runsOf(lines, ({ sign }) => sign === '@').flatMap((run) => {
    if (run[0]?.sign !== '@') return hunkRows(run, extname(path).slice(1), digits, width);
    return run.flatMap(({ text, isPath }) => {
      if (isPath) return wrapCode([span((path = text), theme.strong)], width);
      return indent(gap(digits + 3), wrapCode([muted(text)], width - digits - 3));
    });
  });
}

/** `+3 -1`. */
export function diffStat({ added, removed }: { added: number; removed: number }): Line {
  return [
    span(added > 0 ? ` +${added}` : '', theme.good),
    span(removed > 0 ? ` -${removed}` : '', theme.danger),
  ];
}

function hunkRows(hunk: DiffLine[], language: string, digits: number, width: number): Line[] {
  // Each side is coloured as the text that it is, so a string or a comment can span lines.
  const code = new Map(
    ['+', '-'].flatMap((other) =>
      coloured(
        hunk.filter(({ sign }) => sign !== other),
        language,
      ),
    ),
  );
  const words = new Map(runsOf(hunk, ({ sign }) => sign === ' ').flatMap(changedWords));
  return hunk.flatMap((line) => {
    const text = restyleRanges(code.get(line) ?? [], words.get(line) ?? [], { changed: true });
    const rows = wrapCode(text, width - digits - 3);
    const number = muted(`${String(line.number ?? '').padStart(digits)} `);
    if (line.sign !== '+' && line.sign !== '-') return hang(number, indent(gap(2), rows));
    const style = SIGNS[line.sign];
    const signed = hang(span(`${line.sign} `, style), rows);
    return hang(
      number,
      signed.map((row) => restyle(fit(row, width - digits - 1), { tint: style.tint })),
    );
  });
}

function coloured(lines: DiffLine[], language: string): [DiffLine, Line][] {
  return runsOf(lines, (_, index) => Math.floor(index / HIGHLIGHT_LINES)).flatMap((part) => {
    const rows = splitLines(highlight(part.map(({ text }) => text).join('\n'), language));
    return part.map((line, index): [DiffLine, Line] => [line, rows[index] ?? []]);
  });
}

/** Pairs each removed line with the added one that is most like it, and says where they differ. */
function changedWords(change: DiffLine[]): [DiffLine, Range[]][] {
  if (change.reduce((sum, { text }) => sum + text.length, 0) > COMPARED_CHARS) return [];
  let added = change.filter(({ sign }) => sign === '+');
  return change
    .filter(({ sign }) => sign === '-')
    .flatMap((line): [DiffLine, Range[]][] => {
      const [best] = added
        .slice(0, PARTNERS_TRIED)
        .map((partner) => ({ partner, ...compare(printable(line.text), printable(partner.text)) }))
        .sort((a, b) => b.kept - a.kept);
      if (!best || best.kept < LEAST_KEPT) return [];
      added = added.slice(added.indexOf(best.partner) + 1);
      return [
        [line, best.removed],
        [best.partner, best.added],
      ];
    });
}

function compare(
  before: string,
  after: string,
): { kept: number; removed: Range[]; added: Range[] } {
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_WORD_EDITS }) ?? [];
  const same = parts.filter(({ added, removed }) => !added && !removed).map(({ value }) => value);
  const ink = (text: string) => text.replaceAll(' ', '').length;
  return {
    kept: share(2 * ink(same.join('')), ink(before + after)),
    removed: rangesOf(parts.filter(({ added }) => !added)),
    added: rangesOf(parts.filter(({ removed }) => !removed)),
  };
}

/** Changed words with only a space between them read as one change. */
function rangesOf(parts: Change[]): Range[] {
  const ranges: Range[] = [];
  let at = 0;
  parts.forEach(({ value, added, removed }, index) => {
    const last = ranges.at(-1);
    const joins = last?.[1] === at - 1 && parts[index - 1]?.value === ' ';
    if (added || removed) ranges.push([joins ? (ranges.pop()?.[0] ?? at) : at, at + value.length]);
    at += value.length;
  });
  return ranges;
}

/** Groups the neighbours that have the same key. */
function runsOf<T>(items: readonly T[], keyOf: (item: T, index: number) => unknown): T[][] {
  const runs: T[][] = [];
  let previous: unknown;
  items.forEach((item, index) => {
    const key = keyOf(item, index);
    if (index === 0 || key !== previous) runs.push([]);
    runs.at(-1)?.push(item);
    previous = key;
  });
  return runs;
}
