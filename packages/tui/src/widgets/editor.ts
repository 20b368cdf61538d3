import type { ReactiveState } from '@longhaul/core';
import { keyName, type Input } from '../terminal/keys.js';
import { plural } from '../text/format.js';
import { glyphs } from '../text/glyphs.js';

/** What the cursor steps over: a glyph, or a whole paste that is shown as its `label`. */
export interface Unit {
  text: string;
  label?: string;
}

export interface Draft {
  units: readonly Unit[];
  cursor: number;
}

export const EMPTY_DRAFT: Draft = { units: [], cursor: 0 };

const FOLD_LINES = 8;
const FOLD_CHARS = 1000;
const UNDO_DEPTH = 100;

const isWord = (unit?: Unit) => !!unit && /^[\p{L}\p{N}_]/u.test(unit.text);
const isNonSpace = (unit?: Unit) => !!unit && unit.text.trim() !== '';
const toUnits = (text: string): Unit[] =>
  text.split(/(\n)/).flatMap((part) => glyphs(part).map((glyph) => ({ text: glyph })));
const toText = (units: readonly Unit[]) => units.map(({ text }) => text).join('');

/** Multi-line text with a cursor, and readline's keys. */
export class Editor {
  readonly #draft: ReactiveState<Draft>;
  #killed: readonly Unit[] = [];
  #undo: Draft[] = [];

  constructor(draft: ReactiveState<Draft>) {
    this.#draft = draft;
    draft.set(EMPTY_DRAFT);
  }

  get units(): readonly Unit[] {
    return this.#draft.get().units;
  }

  get cursor(): number {
    return this.#draft.get().cursor;
  }

  set cursor(cursor: number) {
    this.#draft.set({ units: this.units, cursor });
  }

  get text(): string {
    return toText(this.units);
  }

  get isEmpty(): boolean {
    return this.units.length === 0;
  }

  /** From the last space up to the cursor. */
  get word(): string {
    return toText(this.units.slice(this.#wordStart(), this.cursor));
  }

  set(units: readonly Unit[]): void {
    this.#replace(0, this.units.length, units);
  }

  insert(text: string): void {
    this.#replace(this.cursor, this.cursor, toUnits(text));
  }

  replaceWord(text: string): void {
    this.#replace(this.#wordStart(), this.cursor, toUnits(text));
  }

  /** Replaces all of the text, as one step to undo. Nothing is folded. */
  setText(text: string): void {
    this.set(toUnits(text));
  }

  paste(text: string): void {
    const lines = text.trimEnd().split('\n').length;
    if (lines <= FOLD_LINES && text.length <= FOLD_CHARS) return this.insert(text);
    const size = lines > 1 ? plural(lines, 'line') : plural(text.length, 'character');
    this.#replace(this.cursor, this.cursor, [{ text, label: `[pasted ${size}]` }]);
  }

  /** Says whether the input meant anything here. */
  handle(input: Input): boolean {
    if (input.type === 'text') this.insert(input.text);
    else if (input.type === 'paste') this.paste(input.text);
    else return this.#move(keyName(input)) || this.#edit(keyName(input));
    return true;
  }

  #move(key: string): boolean {
    const target = this.#target(key);
    if (target !== undefined) this.cursor = target;
    return target !== undefined;
  }

  #target(key: string): number | undefined {
    switch (key) {
      case 'left':
      case 'ctrl+b':
        return Math.max(0, this.cursor - 1);
      case 'right':
      case 'ctrl+f':
        return Math.min(this.units.length, this.cursor + 1);
      case 'alt+b':
      case 'alt+left':
      case 'ctrl+left':
        return this.#overWord(-1, isWord);
      case 'alt+f':
      case 'alt+right':
      case 'ctrl+right':
        return this.#overWord(1, isWord);
      case 'home':
      case 'ctrl+a':
        return this.#lineEdge(-1);
      case 'end':
      case 'ctrl+e':
        return this.#lineEdge(1);
    }
    return undefined;
  }

  #edit(key: string): boolean {
    const { cursor } = this;
    if (key === 'backspace') this.#replace(Math.max(0, cursor - 1), cursor, []);
    else if (key === 'delete' || key === 'ctrl+d') this.#replace(cursor, cursor + 1, []);
    else if (key === 'ctrl+w') this.#kill(this.#overWord(-1, isNonSpace));
    else if (key === 'alt+backspace') this.#kill(this.#overWord(-1, isWord));
    else if (key === 'alt+d') this.#kill(this.#overWord(1, isWord));
    else if (key === 'ctrl+u') this.#kill(this.#lineEdge(-1));
    else if (key === 'ctrl+k') this.#kill(Math.max(this.#lineEdge(1), cursor + 1));
    else if (key === 'ctrl+y') this.#replace(cursor, cursor, this.#killed);
    else if (key === 'ctrl+c') this.set([]);
    else if (key === 'ctrl+t') this.#transpose();
    else if (key === 'ctrl+_') this.#draft.update((draft) => this.#undo.pop() ?? draft);
    else return false;
    return true;
  }

  #scan(from: number, direction: -1 | 1, passes: (unit: Unit) => boolean): number {
    for (let at = from; ; at += direction) {
      const unit = this.units[direction < 0 ? at - 1 : at];
      if (!unit || !passes(unit)) return at;
    }
  }

  #wordStart(): number {
    return this.#scan(this.cursor, -1, (unit) => isNonSpace(unit) && !unit.label);
  }

  #overWord(direction: -1 | 1, inWord: (unit: Unit) => boolean): number {
    const edge = this.#scan(this.cursor, direction, (unit) => !inWord(unit));
    return this.#scan(edge, direction, inWord);
  }

  #lineEdge(direction: -1 | 1): number {
    return this.#scan(this.cursor, direction, ({ text }) => text !== '\n');
  }

  #kill(to: number): void {
    const [start, end] = [Math.min(to, this.cursor), Math.max(to, this.cursor)];
    const killed = this.units.slice(start, end);
    if (killed.length > 0) this.#killed = killed;
    this.#replace(start, end, []);
  }

  #transpose(): void {
    const end = Math.min(this.units.length, this.cursor + 1);
    if (end >= 2) this.#replace(end - 2, end, this.units.slice(end - 2, end).reverse());
  }

  #replace(start: number, end: number, units: readonly Unit[]): void {
    this.#undo = [...this.#undo.slice(1 - UNDO_DEPTH), this.#draft.get()];
    this.#draft.set({
      units: this.units.slice(0, start).concat(units, this.units.slice(end)),
      cursor: start + units.length,
    });
  }
}
