import { faultRows } from '../text/layout.js';
import { gap, hang, indent, muted, type Line } from '../text/line.js';
import { markdown } from '../text/markdown.js';
import { wrap } from '../text/wrap.js';
import { arrivingRows, callRows } from './call-rows.js';
import { isRunning, type Entry, type EntryLayout, type Reply } from './entries.js';
import { eventRows } from './event-rows.js';

const REASONING_ROWS = 3;
const REASONING_CHUNK = 4000;
/** Enough for the entries of the tallest screen, so memory does not grow as one scrolls. */
const CACHE_SIZE = 500;

/** Entries' rows. Only what is on the screen is ever asked for, and it is drawn once. */
export class EntryRows {
  readonly #drawn = new Map<number, EntryLayout & { entry: Entry; rows: readonly Line[] }>();

  get(index: number, entry: Entry, layout: EntryLayout): readonly Line[] {
    const known = this.#drawn.get(index);
    const same =
      known?.entry === entry && known.width === layout.width && known.expanded === layout.expanded;
    if (same && (known.now === layout.now || !isRunning(entry))) return known.rows;
    if (this.#drawn.size >= CACHE_SIZE) this.#drawn.clear();
    const rows = draw(entry, layout);
    this.#drawn.set(index, { ...layout, entry, rows });
    return rows;
  }
}

function draw(entry: Entry, layout: EntryLayout): readonly Line[] {
  try {
    if (entry.type === 'call') return callRows(entry, layout);
    if (entry.type === 'arriving') return arrivingRows(entry, layout);
    return entry.type === 'reply' ? replyRows(entry, layout) : eventRows(entry, layout);
  } catch (error) {
    return faultRows(`this ${entry.type}`, error, layout.width);
  }
}

function replyRows({ channel, text }: Reply, { width, expanded }: EntryLayout): Line[] {
  if (!text.trim()) return [];
  if (channel === 'text') return indent(gap(2), markdown(text, width - 2));
  return hang(muted('∴ '), reasoningRows(text.trim(), width - 2, expanded));
}

/** Folded reasoning shows its end, which is the part that moves. */
function reasoningRows(text: string, width: number, expanded: boolean): Line[] {
  if (expanded) return wrap([muted(text)], width);
  // Cut at places that stay put, so that the rows do not shift as text is added.
  const start = Math.max(0, Math.floor(text.length / REASONING_CHUNK) - 1) * REASONING_CHUNK;
  const rows = wrap([muted(text.slice(start))], width).filter((row) => row.length > 0);
  if (start === 0 && rows.length <= REASONING_ROWS + 1) return rows;
  return [[muted('… earlier reasoning (^O)')], ...rows.slice(-REASONING_ROWS)];
}
