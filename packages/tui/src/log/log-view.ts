import type { ReactiveState } from '@longhaul/core';
import { restyle, restyleRanges, type Line, type Size } from '../text/line.js';
import { theme } from '../text/theme.js';
import type { Entry } from './entries.js';
import { EntryRows } from './entry-rows.js';
import { matchesIn, mentions, searchPattern } from './search.js';

/** A row of the log. It names an entry, so it holds still as the log grows or is rewrapped. */
interface Place {
  index: number;
  row: number;
}

/** Which part of the log is in sight, and how much of each entry. */
export interface Viewport {
  /** Absent while the view follows the end. */
  top?: Place;
  /** The marked entry. */
  picked?: number;
  expanded: boolean;
  /** The entries that are open while the rest are folded, or the reverse. */
  toggled: readonly number[];
  /** The text being searched for, and the row where it was found. */
  query?: string;
  found?: Place;
  /** The entry that is open only because the text was found in its folded part. */
  opened?: number;
}

export const AT_END: Viewport = { expanded: false, toggled: [] };

const START: Place = { index: 0, row: 0 };
const isCall = (entry?: Entry) => entry?.type === 'call' || entry?.type === 'arriving';
const isBefore = (a: Place, b: Place) =>
  a.index < b.index || (a.index === b.index && a.row < b.row);

/** A window on the log. Its work is in proportion to the window, however long the log is. */
export class LogView {
  readonly #entries: readonly Entry[];
  readonly #rows = new EntryRows();
  readonly #viewport: ReactiveState<Viewport>;
  #size: Size = { width: 80, height: 24 };
  #now = 0;
  /** The entry on each row, as last drawn. */
  #owners: number[] = [];

  constructor(entries: readonly Entry[], viewport: ReactiveState<Viewport>) {
    this.#entries = entries;
    this.#viewport = viewport;
    viewport.set(AT_END);
  }

  get following(): boolean {
    return !this.#top;
  }

  rows(size: Size, now: number): Line[] {
    this.#size = size;
    this.#now = now;
    if (this.#top) this.#moveTo(this.#step(this.#top, 0));
    const top = this.#top ?? this.#lastPage();
    const rows: Line[] = [];
    this.#owners = [];
    for (let { index, row } = top; index < this.#entries.length; index++, row = 0) {
      if (rows.length >= size.height) break;
      const spacing = this.#spacing(index);
      const own = this.#ownRows(index);
      for (; row < spacing + own.length && rows.length < size.height; row++) {
        rows.push(this.#marked(own[row - spacing] ?? [], { index, row: row - spacing }));
        this.#owners.push(row < spacing ? -1 : index);
      }
    }
    return rows;
  }

  scroll(rows: number): void {
    this.#moveTo(this.#step(this.#top ?? this.#lastPage(), rows));
  }

  toStart(): void {
    this.#moveTo(START);
  }

  /** For a long entry that is to be read from its top. */
  toStartOfLast(): void {
    this.#moveTo({ index: this.#entries.length - 1, row: 0 });
  }

  toEnd(): void {
    this.#update({ top: undefined, picked: undefined, opened: undefined });
  }

  /** Marks the previous or the next tool call. Past the last one, it follows the end again. */
  pick(direction: -1 | 1): void {
    const below = this.following ? this.#entries.length : Math.max(...this.#owners) + 1;
    let index = (this.#viewport.get().picked ?? below) + direction;
    while (this.#entries[index] && this.#entries[index]?.type !== 'call') index += direction;
    if (index >= this.#entries.length) return this.toEnd();
    if (index < 0) return;
    this.#update({ picked: index });
    const inSight = index !== this.#owners[0] && this.#owners.includes(index);
    if (!inSight) this.#moveTo({ index, row: 0 });
  }

  /** Opens or folds the marked call; with none marked, everything. */
  toggle(): void {
    const { picked, expanded, top } = this.#viewport.get();
    if (picked !== undefined) return this.#toggleEntry(picked);
    this.#update({ expanded: !expanded, toggled: [], top: top && { index: top.index, row: 0 } });
  }

  toggleAt(y: number): void {
    const index = this.#owners[y] ?? -1;
    if (index >= 0) this.#toggleEntry(index);
  }

  /** Shows the newest row that has the text, and says whether there is one. */
  search(query: string): boolean {
    this.#update({ query, found: undefined, opened: undefined });
    return query !== '' && this.findNext(-1);
  }

  /** Goes to an earlier or a later row that has the text, and says whether there was one. */
  findNext(direction: -1 | 1): boolean {
    const { query = '', found: from = { index: this.#entries.length, row: 0 } } =
      this.#viewport.get();
    const pattern = searchPattern(query);
    for (let { index } = from; index >= 0 && index <= this.#entries.length; index += direction) {
      if (!mentions(this.#entries[index], pattern)) continue;
      const { rows, opens } = this.#matchingRows(index, pattern);
      const ahead = rows.filter((row) => index !== from.index || (row - from.row) * direction > 0);
      const row = ahead.at(direction < 0 ? -1 : 0);
      if (row === undefined) continue;
      this.#update({ found: { index, row }, opened: opens ? index : undefined });
      this.#moveTo(this.#step({ index, row }, -Math.floor(this.#size.height / 2)));
      return true;
    }
    return false;
  }

  /** Removes the marks, and stays where the search has led. */
  endSearch(): void {
    this.#update({ query: undefined, found: undefined });
  }

  #matchingRows(index: number, pattern: RegExp): { rows: number[]; opens: boolean } {
    const matching = (expanded: boolean) =>
      this.#ownRows(index, expanded).flatMap((row, y) =>
        matchesIn(row, pattern).length > 0 ? [y] : [],
      );
    const [folded, whole] = [matching(this.#isExpandedByUser(index)), matching(true)];
    const opens = whole.length > folded.length;
    return { rows: opens ? whole : folded, opens };
  }

  #marked(line: Line, { index, row }: Place): Line {
    const { picked, query, found } = this.#viewport.get();
    if (index === picked && row === 0) return restyle(line, { inverse: true });
    if (!query) return line;
    const isFound = index === found?.index && row === found.row;
    const style = isFound ? theme.found : { inverse: true };
    return restyleRanges(line, matchesIn(line, searchPattern(query)), {
      ...style,
      tint: undefined,
    });
  }

  /** The entry's first row stays in sight, and where it is if it can. */
  #toggleEntry(index: number): void {
    const top = this.#top ?? this.#lastPage();
    const { toggled, opened } = this.#viewport.get();
    const others = toggled.filter((other) => other !== index);
    if (opened === index) this.#update({ opened: undefined });
    else this.#update({ toggled: toggled.includes(index) ? others : [...others, index] });
    const first = { index, row: 0 };
    const onlyScrollsALittle = this.following && !isBefore(first, this.#lastPage());
    if (!onlyScrollsALittle) this.#moveTo(this.following || top.index >= index ? first : top);
  }

  #moveTo(place: Place): void {
    this.#update({ top: isBefore(place, this.#lastPage()) ? place : undefined });
  }

  get #top(): Place | undefined {
    return this.#viewport.get().top;
  }

  #update(changes: Partial<Viewport>): void {
    this.#viewport.update((viewport) => ({ ...viewport, ...changes }));
  }

  #lastPage(): Place {
    return this.#step({ index: this.#entries.length, row: 0 }, -this.#size.height);
  }

  #step(from: Place, rows: number): Place {
    let index = from.index;
    let row = Math.min(from.row, Math.max(0, this.#height(index) - 1)) + rows;
    while (row < 0 && index > 0) row += this.#height(--index);
    while (index < this.#entries.length && row >= this.#height(index)) row -= this.#height(index++);
    return row < 0 ? START : { index, row };
  }

  #height(index: number): number {
    return this.#spacing(index) + this.#ownRows(index).length;
  }

  /** A blank row sets entries apart, but one-line calls stand together. */
  #spacing(index: number): number {
    const [previous, entry] = [this.#entries[index - 1], this.#entries[index]];
    const together = isCall(previous) && isCall(entry) && this.#ownRows(index - 1).length === 1;
    return previous && !together && this.#ownRows(index).length > 0 ? 1 : 0;
  }

  #isExpandedByUser(index: number): boolean {
    const { expanded, toggled } = this.#viewport.get();
    return expanded !== toggled.includes(index);
  }

  #ownRows(
    index: number,
    expanded = this.#isExpandedByUser(index) || index === this.#viewport.get().opened,
  ): readonly Line[] {
    const entry = this.#entries[index];
    return entry
      ? this.#rows.get(index, entry, { width: this.#size.width, expanded, now: this.#now })
      : [];
  }
}
