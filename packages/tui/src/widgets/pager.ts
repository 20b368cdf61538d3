import type { ReactiveState } from '@longhaul/core';
import { clamp } from '../text/format.js';
import { muted, type Line } from '../text/line.js';

export interface Scrollable {
  scroll(rows: number): void;
  toStart(): void;
  toEnd(): void;
}

/** A window on a page that is drawn whole. When there is more, its last row says so. */
export class Pager implements Scrollable {
  readonly #top: ReactiveState<number>;
  #lastTop = 0;
  /** How many rows were in sight, as last drawn. */
  shown = 1;

  constructor(top: ReactiveState<number>) {
    this.#top = top;
    this.toStart();
  }

  window(rows: readonly Line[], height: number): readonly Line[] {
    const shown = rows.length <= height ? rows.length : Math.max(1, height - 1);
    this.shown = shown;
    this.#lastTop = rows.length - shown;
    this.scroll(0);
    if (shown === rows.length) return rows;
    const top = this.#top.get();
    const position = `… lines ${top + 1}–${top + shown} of ${rows.length} · PgUp and PgDn scroll`;
    return [...rows.slice(top, top + shown), [muted(position)]];
  }

  scroll(rows: number): void {
    this.#top.update((top) => clamp(top + rows, 0, this.#lastTop));
  }

  toStart(): void {
    this.#top.set(0);
  }

  toEnd(): void {
    this.#top.set(this.#lastTop);
  }
}
