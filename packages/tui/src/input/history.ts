import type { Editor, Unit } from '../widgets/editor.js';

/** Where the history is kept between launches. */
export interface HistoryStore {
  /** Oldest first. */
  texts: readonly string[];
  add(text: string): void;
}

const SIZE = 500;

/** What was sent before, each text once, newest last. */
export class History {
  /** The units, where they are known, keep a paste folded as it was. */
  readonly #sent = new Map<string, readonly Unit[] | undefined>();
  #browsing: { back: number; draft: readonly Unit[] } | undefined;
  readonly #store: HistoryStore | undefined;

  constructor(store?: HistoryStore) {
    this.#store = store;
    for (const text of store?.texts ?? []) this.#keep(text);
  }

  /** Newest first. */
  get texts(): string[] {
    return [...this.#sent.keys()].reverse();
  }

  /** For what was typed here. */
  add(text: string, units: readonly Unit[]): void {
    this.#keep(text, units);
    this.#store?.add(text);
  }

  /** For a message that may have been sent elsewhere, or long ago. */
  note(text: string): void {
    if (!this.#sent.has(text)) this.#keep(text);
  }

  #keep(text: string, units?: readonly Unit[]): void {
    this.#sent.delete(text);
    this.#sent.set(text, units);
    const [oldest = ''] = this.#sent.keys();
    if (this.#sent.size > SIZE) this.#sent.delete(oldest);
  }

  /** Puts a text that was sent into the editor, at the cursor. */
  recall(text: string, editor: Editor): void {
    const units = this.#sent.get(text);
    if (units && editor.isEmpty) editor.set(units);
    else editor.paste(text);
  }

  /** Steps to an older or a newer text. Past the newest is whatever was being written. */
  browse(direction: -1 | 1, editor: Editor): void {
    const { back, draft } = this.#browsing ?? { back: 0, draft: editor.units };
    const next = back - direction;
    if (next < 0 || next > this.#sent.size) return;
    this.#browsing = next === 0 ? undefined : { back: next, draft };
    editor.set(next === 0 ? draft : []);
    if (next > 0) this.recall(this.texts[next - 1] ?? '', editor);
  }

  rewind(): void {
    this.#browsing = undefined;
  }
}
