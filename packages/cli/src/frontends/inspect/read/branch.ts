import { plural } from '../../../base/format.js';
import type { Fields } from '../../../base/json.js';

/**
 * The records that lead to the last one. A parent of null is the start. Where a record names no
 * parent, or one that the file has lost, it follows the record before it.
 */
export function lastBranch(
  records: Fields[],
  linkOf: (record: Fields) => { id: unknown; parent: unknown },
): Fields[] {
  const places = new Map<unknown, number>();
  const parents = records.map((record, index) => {
    const { id, parent } = linkOf(record);
    const place = parent === null ? -1 : (places.get(parent) ?? index - 1);
    if (id !== undefined) places.set(id, index);
    return place;
  });
  const branch = new Set<number>();
  for (let at = records.length - 1; at >= 0; at = parents[at] ?? -1) branch.add(at);
  return records.filter((_, index) => branch.has(index));
}

export const leftOut = (count: number): string[] =>
  count > 0 ? [`Read the last branch, and left out ${plural(count, 'message')} on others.`] : [];
