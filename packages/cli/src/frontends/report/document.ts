// A report before it is Markdown or a page. No string in it is markup, so each of the two has one
// place in which all text is made safe.

import { printable } from '../../base/printable.js';
import type { Range } from '../../features/checkpoints/store/reader.js';

/** In a string, what stands between backticks is shown as code. `strong` is for our own words. */
export type Span = string | { code: string } | { strong: string };
export type Line = Span[];

export type Tone = 'good' | 'warn' | 'bad' | 'plain';

export type Block =
  | { kind: 'paragraph'; line: Line; quiet?: boolean }
  /** With `ticks`, it is a checklist. */
  | { kind: 'list'; items: Line[]; ticks?: boolean[] }
  /** Text of several lines, as it was written. If it must be shortened, `keep` is what stays. */
  | { kind: 'quote'; text: string; keep: 'start' | 'end' }
  /** The page shows the patches of the session, or of a range. Markdown lists `items` instead. */
  | { kind: 'diffs'; range?: Range; items: Line[] }
  /** The first row is the heading. */
  | { kind: 'table'; rows: string[][] };

export interface Section {
  title: Line;
  /** Its short name in the page's menu. */
  name?: string;
  tone?: Tone;
  blocks: Block[];
  sections?: Section[];
}

/** What a list of parts may hold in the place of one that does not apply. */
type Maybe<T> = T | false | 0 | '' | undefined;

export const present = <T>(parts: Maybe<T>[]) => parts.filter(Boolean) as T[];

export const code = (text: string): Span => ({ code: text });
export const strong = (text: string): Span => ({ strong: text });
export const line = (...spans: Maybe<Span>[]): Line => present(spans);
export const paragraph = (...spans: Maybe<Span>[]): Block => ({
  kind: 'paragraph',
  line: present(spans),
});

/** Figures and names on one line. */
export function facts(...parts: Maybe<Span>[]): Block {
  return { kind: 'paragraph', line: joined(present(parts), ' · '), quiet: true };
}

export const joined = (spans: Span[], separator: string): Line =>
  spans.flatMap((span, i) => (i > 0 ? [separator, span] : [span]));

export const list = (items: Line[]): Maybe<Block> => items.length > 0 && { kind: 'list', items };

/** A text under its caption, or nothing if it is empty. */
export function quoted(caption: string, text = '', keep: 'start' | 'end' = 'start'): Block[] {
  const shown = printable(text)
    .replace(/^\s*\n/, '')
    .trimEnd();
  return shown ? [facts(caption), { kind: 'quote', text: shown, keep }] : [];
}

/** A line's spans, each printable and on one line, with the code in its strings set apart. */
export function spansOf(spans: Line): Line {
  const flat = (text: string) => printable(text).replace(/\s+/g, ' ');
  return spans.flatMap((span): Line => {
    if (typeof span !== 'string') return ['code' in span ? code(flat(span.code)) : span];
    return flat(span)
      .split(/(?<!`)`([^`]+)`(?!`)/)
      .map((part, i) => (i % 2 === 1 ? code(part) : part));
  });
}
