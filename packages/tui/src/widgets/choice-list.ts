import type { Menu, ReactiveState } from '@longhaul/core';
import type { Input } from '../terminal/keys.js';
import { clamp } from '../text/format.js';
import {
  fit,
  gap,
  lineWidth,
  muted,
  restyle,
  span,
  spread,
  type Line,
  type Size,
} from '../text/line.js';
import { theme } from '../text/theme.js';

export type Choice = Menu['options'][number];

export interface Choices {
  choices: readonly Choice[];
  index: number;
}

export const NO_CHOICES: Choices = { choices: [], index: 0 };

const PAGE = 8;

/** A list to pick from, scrolled to keep the current choice in sight. */
export class ChoiceList {
  readonly #state: ReactiveState<Choices>;
  #labelWidth = 0;
  #top = 0;

  constructor(state: ReactiveState<Choices>) {
    this.#state = state;
  }

  get current(): Choice | undefined {
    const { choices, index } = this.#state.get();
    return choices[index];
  }

  /** Replaces the choices, and marks the one with this value or else the first. */
  offer(choices: readonly Choice[], current?: string): void {
    const index = choices.findIndex(({ value }) => value === current);
    this.#labelWidth = choices.reduce(
      (most, { label }) => Math.max(most, lineWidth([span(label)])),
      0,
    );
    this.#top = 0;
    this.#state.set({ choices, index: Math.max(0, index) });
  }

  /** Says whether the key meant anything here. */
  handle(key: string): boolean {
    const { choices, index } = this.#state.get();
    const next = indexAfter(key, index, choices.length);
    if (next !== undefined) this.#state.set({ choices, index: next });
    return next !== undefined;
  }

  /** Marks the choice that was clicked, and says whether this was such a click. */
  click(input: Input): boolean {
    if (input.type !== 'click' || input.on !== 'choice') return false;
    this.#state.update(({ choices }) => ({ choices, index: Number(input.value) }));
    return true;
  }

  rows({ width, height }: Size): Line[] {
    const { choices, index } = this.#state.get();
    const count = choices.length;
    this.#top = clamp(this.#top, Math.max(0, index - height + 1), index);
    const column = Math.min(this.#labelWidth, Math.floor(width * 0.55));
    return choices.slice(this.#top, this.#top + height).map((choice, y) => {
      const isCurrent = choice === this.current;
      const label = [span(choice.label, isCurrent ? theme.title : theme.plain)];
      const text = choice.detail ? [...fit(label, column), gap(2), muted(choice.detail)] : label;
      const position = isCurrent && count > height ? [muted(`${index + 1}/${count}`)] : [];
      const row = spread([span(isCurrent ? '▸ ' : '  ', theme.title), ...text], position, width);
      return restyle(row, { target: `choice ${this.#top + y}` });
    });
  }
}

/** Where a key moves the mark in a list, if it is one that does. */
export function indexAfter(key: string, index: number, length: number): number | undefined {
  const count = Math.max(1, length);
  if (key === 'up') return (index + count - 1) % count;
  if (key === 'down') return (index + 1) % count;
  if (key === 'pageup') return Math.max(0, index - PAGE);
  return key === 'pagedown' ? Math.min(count - 1, index + PAGE) : undefined;
}
