import type { FileDiff } from '@longhaul/core';
import { formatCount } from '../../../base/format.js';
import { oneLine, printable } from '../../../base/printable.js';
import type { Block, Section } from '../document.js';
import type { Changes } from '../read/changes.js';
import { changeOf } from '../write/words.js';
import { markup, type Html } from './html.js';

/** All the patches of a page share this many characters. */
const ROOM = 8_000_000;
const MAX_FILES = 1000;

/** Each of a report's `diffs` blocks, as a list of files that open to show their patches. */
export async function drawDiffs(report: Section, { files, checkpoints }: Changes) {
  const drawn = new Map<Block, Html>();
  let room = ROOM;

  function row(file: FileDiff | Changes['files'][number]): Html {
    // Git's own heading says no more than the row does, unless it is all that there is.
    const patch = 'patch' in file ? file.patch.replace(/^[^]*?\n(?=@@ )/, '') : '';
    const fits = patch.length <= room;
    const note = `${changeOf(file)}${fits ? '' : ', too long'}`;
    const name = markup`<code>${oneLine(file.path, 500)}</code><span class="quiet">${note}</span>`;
    if (!patch || !fits) return markup`<div class="file"><div class="row">${name}</div></div>`;
    room -= patch.length;
    return markup`<details class="file"><summary class="row">${name}</summary><pre class="patch">${printable(patch)}</pre></details>`;
  }

  // The session's own come last in the report, and have the first claim to the room.
  for (const block of blocksOf(report).reverse()) {
    if (block.kind !== 'diffs') continue;
    const diffs = await checkpoints?.diffs(block.range).catch(() => undefined);
    const all = diffs ?? (block.range ? [] : files);
    const rows = all.slice(0, MAX_FILES).map(row);
    const rest = all.length - rows.length;
    if (rest > 0)
      rows.push(markup`<div class="file row quiet">… and ${formatCount(rest)} more</div>`);
    if (rows.length > 0) drawn.set(block, markup`<div class="files">${rows}</div>`);
  }
  return drawn;
}

const blocksOf = ({ blocks, sections = [] }: Section): Block[] => [
  ...blocks,
  ...sections.flatMap(blocksOf),
];
