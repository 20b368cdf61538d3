import { from, entries, isFolder, realPath } from './disk.js';
import type { Tree } from './need.js';
import type { Place } from './workspace.js';

/** Yields what a recursive command would reach below a folder, nearest first. */
export function* walk(
  top: Place,
  tree: Tree,
  enters: (folder: Place) => boolean,
): Generator<Place> {
  const folders = [top];
  const seen = new Set([top.real]);
  for (const folder of folders) {
    if (!enters(folder)) continue;
    for (const entry of entries(folder.real)) {
      const isLink = entry.isSymbolicLink();
      if (isLink && !tree.followLinks) continue;
      const path = from(folder.real, entry.name);
      const place = { spelt: from(folder.spelt, entry.name), real: isLink ? realPath(path) : path };
      const opens = isLink ? isFolder(path) : entry.isDirectory();
      if (tree.skips?.(entry.name, opens, folder.spelt)) continue;
      yield place;
      if (opens && !seen.has(place.real)) {
        seen.add(place.real);
        folders.push(place);
      }
    }
  }
}
