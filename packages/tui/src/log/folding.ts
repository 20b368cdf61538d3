import { plural } from '../text/format.js';
import { muted, type Line } from '../text/line.js';

export interface EntryLayout {
  width: number;
  expanded: boolean;
  now: number;
}

/** The first `limit` items as rows, or all when expanded. It never folds a single item away. */
export function head<T>(
  items: readonly T[],
  limit: number,
  expanded: boolean,
  draw: (items: readonly T[]) => readonly Line[],
): readonly Line[] {
  if (expanded || items.length <= limit + 1) return draw(items);
  return [
    ...draw(items.slice(0, limit)),
    [muted(`… ${plural(items.length - limit, 'more line')} (^O)`)],
  ];
}
