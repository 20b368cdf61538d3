/** A top-level item of a checklist. */
export interface Item {
  title: string;
  /** The title, and what is nested under it. */
  text: string;
  /** The heading above it, and the plain bullets that it is nested under. */
  heading?: string;
  isTicked: boolean;
  /** How many items of the same title come before it. */
  occurrence: number;
  /** Where the inside of its box begins and ends in the file's text. */
  box: [start: number, end: number];
}

export interface Checklist {
  items: Item[];
  /** All that belongs to no item. */
  around: string;
  /** What may not have been read as it was meant. */
  doubt?: string;
}

const BULLET = String.raw`(?:[-*+•◦▪●·–—]|\d+(?:\.\d+)+\.?|\(?(?:\d+|[a-zA-Z])[.)])`;
const BOX = new RegExp(String.raw`^(\s*(?:${BULLET}\s*)?\[)(\s*[xX]?\s*)\](?![(:])`);
/** Such as `[-]` for what has been dropped. It is no task, and nor is what is nested under it. */
const OTHER_BOX = new RegExp(String.raw`^\s*${BULLET}\s*\[[^\w\s\]]{1,2}\]\s`);
const PLAIN_BULLET = new RegExp(String.raw`^\s*${BULLET}\s+(.*\S)`);
/** A line that is not indented still belongs to the item above, unless it begins like this. */
const NEW_BLOCK = new RegExp(String.raw`^\s*(?:${BULLET}\s|#|>|<|\||---|\*\*\*|___|~~~|\x60{3})`);
const FENCE = new RegExp(String.raw`^\s*(?:${BULLET}\s+)?(\x60{3,}(?!.*\x60)|~{3,})`);

/** Reads Markdown as people write it, which is looser than its specification. */
export function parseChecklist(text: string): Checklist {
  const entries: { lines: string[]; indent: number; heading?: string; box?: Item['box'] }[] = [];
  const around: string[] = [];
  /** The lines of the item that is open, or else those around the items. */
  let owner = around;
  /** Set within a code fence or a comment. */
  let closing: RegExp | undefined;
  /** The first box that it hides. */
  let hidden: string | undefined;
  let heading: string | undefined;
  let parents: { indent: number; label: string }[] = [];

  for (const { 1: line = '', index } of text.matchAll(/([^\r\n]*)(?:\r\n|\r|\n|$)/g)) {
    if (closing || !line.trim()) {
      if (BOX.test(line)) hidden ??= line.trim();
      if (closing?.test(line)) closing = hidden = undefined;
      owner.push(line);
      continue;
    }
    const indent = (/^\s*/.exec(line)?.[0] ?? '').replaceAll('\t', '    ').length;
    const isNested = owner !== around && indent >= (entries.at(-1)?.indent ?? 0) + 2;
    const [box, opening = '', inside = ''] = (isNested ? null : BOX.exec(line)) ?? [];
    parents = parents.filter((parent) => indent >= parent.indent + 2);
    if (box) {
      const start = index + opening.length;
      const path = [heading ?? [], parents.map(({ label }) => label)].flat().join(' > ');
      owner = [line.slice(box.length).trim()];
      entries.push({
        lines: owner,
        indent,
        heading: path || undefined,
        box: [start, start + inside.length],
      });
    } else if (!isNested && OTHER_BOX.test(line)) {
      entries.push({ lines: (owner = [line]), indent });
    } else {
      if (!isNested && (!owner.at(-1)?.trim() || NEW_BLOCK.test(line))) owner = around;
      if (owner === around) heading = /^#+\s+(.*)/.exec(line)?.[1]?.trim() ?? heading;
      const label = PLAIN_BULLET.exec(line)?.[1];
      if (label) parents.push({ indent, label });
      owner.push(line);
    }
    const fence = FENCE.exec(line)?.[1];
    if (fence) closing = new RegExp(`^\\s*${fence}+\\s*$`);
    else if (/^\s*<!--(?!.*-->)/.test(line)) closing = /-->/;
  }

  const counts = new Map<string, number>();
  const items = entries.flatMap(({ lines, heading, box }) => {
    if (!box) return [];
    const whole = lines.join('\n').trim();
    const title = whole.split('\n')[0]?.trim() ?? '';
    const occurrence = counts.get(title) ?? 0;
    counts.set(title, occurrence + 1);
    const isTicked = /x/i.test(text.slice(...box));
    return title ? { title, text: whole, heading, isTicked, occurrence, box } : [];
  });
  const doubt =
    hidden &&
    `A code fence or comment in the task list is never closed, so no task is read from here on: ${hidden}`;
  return { items, around: around.join('\n').trim(), doubt };
}

export type ItemName = Pick<Item, 'title' | 'occurrence'>;

export const findItem = (items: Item[], { title, occurrence }: ItemName) =>
  items.find((item) => item.title === title && item.occurrence === occurrence);

/** The text with one box ticked or cleared, and nothing else changed. */
export function withBox(text: string, name: ItemName, isTicked: boolean): string {
  const item = findItem(parseChecklist(text).items, name);
  if (!item || item.isTicked === isTicked) return text;
  const [start, end] = item.box;
  const inside = text.slice(start, end).replace(isTicked ? /^\s?/ : /x/i, isTicked ? 'x' : ' ');
  return text.slice(0, start) + inside + text.slice(end);
}
