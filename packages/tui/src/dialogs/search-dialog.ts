import type { ReactiveState } from '@longhaul/core';
import type { LogView } from '../log/log-view.js';
import { keyName, type Input } from '../terminal/keys.js';
import { rule, stack, type Hint } from '../text/layout.js';
import { span, type Frame, type Size } from '../text/line.js';
import { theme } from '../text/theme.js';
import { editorFrame } from '../widgets/editor-view.js';
import { Editor } from '../widgets/editor.js';
import type { Dialog, DialogStates, PendingAnswer } from './dialog.js';

const DIRECTIONS: Record<string, -1 | 1> = { enter: -1, up: -1, 'ctrl+f': -1, down: 1 };

/** Searches the log as one types, from its end backwards. */
export class SearchDialog implements Dialog {
  readonly hints: Hint[] = [
    ['enter ↑', 'earlier'],
    ['↓', 'later'],
    ['esc', 'close'],
  ];
  readonly #view: LogView;
  readonly #query: Editor;
  readonly #outcome: ReactiveState<PendingAnswer>;
  readonly #close: () => void;

  constructor(view: LogView, query: string, states: DialogStates, close: () => void) {
    this.#view = view;
    this.#query = new Editor(states.dialogDraft);
    this.#outcome = states.dialogAnswer;
    this.#close = close;
    this.#query.insert(query);
    this.#search();
  }

  handle(input: Input): boolean {
    const key = keyName(input);
    const direction = DIRECTIONS[key];
    if (key === 'escape') this.#close();
    else if (direction) this.#step(direction);
    else if (this.#query.handle(input)) this.#search();
    else return false;
    return true;
  }

  frame({ width }: Size): Frame {
    const { remark } = this.#outcome.get();
    return stack(
      editorFrame(this.#query, { width, height: 1 }, 'Text to find, also in what is folded'),
      [rule([span('Search', theme.title)], remark ? [span(remark, theme.warning)] : [], width)],
    );
  }

  dispose(): void {
    this.#view.endSearch();
  }

  #search(): void {
    const found = this.#view.search(this.#query.text);
    this.#outcome.set(found || this.#query.isEmpty ? {} : { remark: 'No match' });
  }

  #step(direction: -1 | 1): void {
    if (this.#query.isEmpty) return;
    const remark = `No ${direction < 0 ? 'earlier' : 'later'} match`;
    this.#outcome.set(this.#view.findNext(direction) ? {} : { remark });
  }
}
