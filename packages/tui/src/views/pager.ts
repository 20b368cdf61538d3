import { clamp } from '../text/format.js';
import { muted, type Line } from '../text/line.js';

export interface Scrollable {
  scroll(rows: number): void;
  toStart(): void;
  toEnd(): void;
}

/** A window on a page that is drawn whole. When there is more, its last row says so. */
export class Pager implements Scrollable {
  #top = 0;
  #lastTop = 0;

  window(rows: readonly Line[], height: number): readonly Line[] {
    const shown = rows.length <= height ? rows.length : Math.max(1, height - 1);
    this.#lastTop = rows.length - shown;
    this.scroll(0);
    if (shown === rows.length) return rows;
    const end = this.#top + shown;
    const position = `… lines ${this.#top + 1}–${end} of ${rows.length} · PgUp and PgDn scroll`;
    return [...rows.slice(this.#top, end), [muted(position)]];
  }

  scroll(rows: number): void {
    this.#top = clamp(this.#top + rows, 0, this.#lastTop);
  }

  toStart(): void {
    this.#top = 0;
  }

  toEnd(): void {
    this.#top = this.#lastTop;
  }
}
