import { gap, hang, indent, muted, type Line } from '../text/line.js';
import { markdown } from '../text/markdown.js';
import { wrap } from '../text/wrap.js';
import { callRows } from './call-rows.js';
import { isRunning, type Entry, type Reply } from './entries.js';
import { moreLines, type EntryLayout } from './folding.js';
import { noteRows } from './note-rows.js';

const REASONING_ROWS = 4;
/** Enough for the entries of the tallest screen, so memory does not grow as one scrolls. */
const CACHE_SIZE = 500;

const cache = new Map<Entry, EntryLayout & { rows: readonly Line[] }>();

/** An entry's rows. Only what is on the screen is ever asked for, and once while it stays there. */
export function entryRows(entry: Entry, layout: EntryLayout): readonly Line[] {
  const known = cache.get(entry);
  const fresh = known?.width === layout.width && known.expanded === layout.expanded;
  if (fresh && (known.now === layout.now || !isRunning(entry))) return known.rows;
  if (cache.size >= CACHE_SIZE) cache.clear();
  const rows = draw(entry, layout);
  cache.set(entry, { ...layout, rows });
  return rows;
}

function draw(entry: Entry, layout: EntryLayout): readonly Line[] {
  if (entry.type === 'call') return callRows(entry, layout);
  return entry.type === 'reply' ? replyRows(entry, layout) : noteRows(entry, layout);
}

function replyRows({ channel, text }: Reply, { width, expanded }: EntryLayout): Line[] {
  if (!text.trim()) return [];
  if (channel === 'text') return indent(gap(2), markdown(text, width - 2));
  // Folded reasoning shows its end, which is the part that moves.
  const rows = wrap([muted(text.trim())], width - 2);
  const hidden = expanded ? 0 : rows.length - REASONING_ROWS;
  return hang(muted('∴ '), hidden > 1 ? [moreLines(hidden), ...rows.slice(hidden)] : rows);
}
