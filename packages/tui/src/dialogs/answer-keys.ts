import type { ReactiveState } from '@longhaul/core';
import type { Editor } from '../widgets/editor.js';

/** How long a question is on the screen before it takes keys: about a person's reaction time. */
const SETTLE_MS = 300;
/** How long a letter must stand alone. A slow typist's next one comes sooner. */
const ALONE_MS = 500;
/** The same for a capital, which is slow to leave; and how long a typist must have stopped. */
const PAUSE_MS = 1000;

/** What the keys may answer, and where they go otherwise. */
interface Parties {
  draft: Editor;
  isReady: ReactiveState<boolean>;
  isAnswer(letter: string): boolean;
  /** Shows which answer is about to be given, or that none is. */
  mark(letter?: string): void;
  answer(letter: string): void;
}

/**
 * Tells an answer from the start of a sentence. A letter answers only with a silence on each side
 * of it; with anything after it, it is text and goes to the input.
 */
export class AnswerKeys {
  /** True once the question has been in sight for long enough to be noticed. */
  wasSeen = false;
  readonly #parties: Parties;
  /** A letter that may yet be an answer, as often as it was pressed. */
  #held = '';
  #holding: NodeJS.Timeout | undefined;
  #settling: NodeJS.Timeout | undefined;

  constructor(parties: Parties) {
    this.#parties = parties;
    parties.isReady.set(false);
  }

  /** After a space, a lone letter is a word however long the writer has thought about it. */
  get takesLetters(): boolean {
    const { draft, isReady } = this.#parties;
    return isReady.get() && (draft.isEmpty || draft.word !== '');
  }

  get held(): string {
    return this.#held;
  }

  /** Takes no answer until there has been a silence. */
  awaitSilence(): void {
    const { draft, isReady } = this.#parties;
    isReady.set(false);
    clearTimeout(this.#settling);
    const timer = afterInput(draft.isEmpty ? SETTLE_MS : PAUSE_MS, () => {
      if (this.#settling === timer) isReady.set((this.wasSeen = true));
    });
    this.#settling = timer;
  }

  /** Holds a letter back if it could be an answer, and says whether it did. */
  hold(letter: string): boolean {
    const { draft, isAnswer, mark, answer } = this.#parties;
    const counts = this.takesLetters;
    const isRepeat = this.#held === '' || this.#held.startsWith(letter);
    if (!isAnswer(letter) || !isRepeat || !(counts || draft.isEmpty)) return false;
    // A letter that comes too early answers nothing, but may still begin a sentence.
    this.#held += letter;
    if (counts) mark(letter);
    clearTimeout(this.#holding);
    const isQuick = draft.isEmpty && letter === letter.toLowerCase();
    const timer = afterInput(isQuick ? ALONE_MS : PAUSE_MS, () => {
      if (this.#holding !== timer) return;
      this.release();
      if (counts) answer(letter);
    });
    this.#holding = timer;
    return true;
  }

  /** Gives up the held text, which is no answer after all. */
  release(): string {
    const held = this.#held;
    clearTimeout(this.#holding);
    this.#holding = undefined;
    this.#held = '';
    if (held) this.#parties.mark();
    return held;
  }

  dispose(): void {
    clearTimeout(this.#holding);
    clearTimeout(this.#settling);
    this.#holding = this.#settling = undefined;
  }
}

/** After a busy spell, timers run before input is read: let the waiting keys go first. */
function afterInput(ms: number, act: () => void): NodeJS.Timeout {
  return setTimeout(() => setImmediate(act), ms);
}
