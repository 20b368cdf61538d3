import type { Menu } from '@longhaul/core';
import type { Size } from '../terminal/canvas.js';
import { clamp } from '../text/format.js';
import { fit, gap, lineWidth, muted, span, spread, type Line } from '../text/line.js';
import { theme } from '../text/theme.js';

export type Choice = Menu['options'][number];

const PAGE = 8;

/** A list to pick from, scrolled to keep the current choice in sight. */
export class ChoiceList {
  readonly #choices: readonly Choice[];
  readonly #labelWidth: number;
  #index: number;
  #top = 0;

  constructor(choices: readonly Choice[], current?: string) {
    this.#choices = choices;
    this.#index = Math.max(
      0,
      choices.findIndex(({ value }) => value === current),
    );
    this.#labelWidth = choices.reduce(
      (most, { label }) => Math.max(most, lineWidth([span(label)])),
      0,
    );
  }

  get current(): Choice | undefined {
    return this.#choices[this.#index];
  }

  /** Says whether the key meant anything here. */
  handle(key: string): boolean {
    const count = Math.max(1, this.#choices.length);
    if (key === 'up') this.#index = (this.#index + count - 1) % count;
    else if (key === 'down') this.#index = (this.#index + 1) % count;
    else if (key === 'pageup') this.#index = Math.max(0, this.#index - PAGE);
    else if (key === 'pagedown') this.#index = Math.min(count - 1, this.#index + PAGE);
    else return false;
    return true;
  }

  rows({ width, height }: Size): Line[] {
    const count = this.#choices.length;
    this.#top = clamp(this.#top, Math.max(0, this.#index - height + 1), this.#index);
    const column = Math.min(this.#labelWidth, Math.floor(width * 0.55));
    return this.#choices.slice(this.#top, this.#top + height).map((choice) => {
      const isCurrent = choice === this.current;
      const label = [span(choice.label, isCurrent ? theme.title : theme.plain)];
      const text = choice.detail ? [...fit(label, column), gap(2), muted(choice.detail)] : label;
      const position = isCurrent && count > height ? [muted(`${this.#index + 1}/${count}`)] : [];
      return spread([span(isCurrent ? '▸ ' : '  ', theme.title), ...text], position, width);
    });
  }
}
