import { lineText, type Line, type Range } from '../text/line.js';

/** Fields that are never drawn, and that nearly every entry has. */
const UNSEEN = new Set(['type', 'channel', 'source', 'id', 'callId']);

/** Matches a text as it is typed, in either case unless it has a capital. */
export function searchPattern(query: string): RegExp {
  const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(literal, query === query.toLowerCase() ? 'gi' : 'g');
}

export function matchesIn(row: Line, pattern: RegExp): Range[] {
  return [...lineText(row).matchAll(pattern)].map(({ index, 0: text }) => [
    index,
    index + text.length,
  ]);
}

/** Whether an entry has the text, folded or not. Asking this is far cheaper than laying it out. */
export function mentions(value: unknown, pattern: RegExp): boolean {
  if (typeof value === 'string') return value.search(pattern) >= 0;
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, part]) => !UNSEEN.has(key) && mentions(part, pattern));
}
