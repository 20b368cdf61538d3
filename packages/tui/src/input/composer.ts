import type { ReactiveState } from '@longhaul/core';
import { keyName, type Input } from '../terminal/keys.js';
import type { Frame, Line, Size } from '../text/line.js';
import { ChoiceList, type Choices } from '../widgets/choice-list.js';
import { editorFrame, layOut, positionBeside, PROMPT_WIDTH } from '../widgets/editor-view.js';
import { Editor, type Draft } from '../widgets/editor.js';
import { completeCommand, completeFile } from './completion.js';
import { History } from './history.js';
import { interpret, type Submission } from './slash-commands.js';

const NEWLINE_KEYS = ['ctrl+j', 'alt+enter', 'shift+enter', 'ctrl+enter'];

interface ComposerStates {
  draft: ReactiveState<Draft>;
  suggestions: ReactiveState<Choices>;
}

interface ComposerListener {
  submit(submission: Submission): void;
  /** The text cannot be sent, and stays where it is. */
  refuse(reason: string): void;
}

/** The input line: an editor with history and completion. */
export class Composer {
  readonly editor: Editor;
  readonly history = new History();
  readonly #listener: ComposerListener;
  #files: readonly string[] = [];
  readonly #suggestions: ChoiceList;
  /** The `/command` or `@file` being completed, or nothing. */
  #completing = '';
  #width = 80;

  constructor(states: ComposerStates, listener: ComposerListener) {
    this.editor = new Editor(states.draft);
    this.#suggestions = new ChoiceList(states.suggestions);
    this.#listener = listener;
  }

  get isSuggesting(): boolean {
    return this.#suggestions.current !== undefined;
  }

  setFiles(files: readonly string[]): void {
    this.#files = files;
    // A list that comes late must not move a choice that has been made meanwhile.
    if (this.#completing) this.#suggest(this.#completing, this.#suggestions.current?.value);
  }

  /** Says whether the input meant anything here. */
  handle(input: Input): boolean {
    const key = keyName(input);
    if (this.isSuggesting && this.#handleSuggestion(key)) return true;
    if (key === 'up' || key === 'down') this.#moveVertically(key === 'up' ? -1 : 1);
    else if (NEWLINE_KEYS.includes(key)) this.editor.insert('\n');
    else if (key === 'enter') this.#enter();
    else if (!this.editor.handle(input)) return false;
    // A command recalled from history opens no list, which would take over the arrows.
    this.#suggest(key === 'up' || key === 'down' ? '' : this.#completable());
    return true;
  }

  clear(): void {
    this.editor.set([]);
    this.history.rewind();
    this.#suggest('');
  }

  /** Puts an earlier message back, after anything typed since. */
  restore(text: string): void {
    this.editor.cursor = this.editor.units.length;
    if (!this.editor.isEmpty) this.editor.insert('\n');
    this.history.recall(text, this.editor);
  }

  frame(size: Size, placeholder: string): Frame {
    this.#width = size.width - PROMPT_WIDTH;
    return editorFrame(this.editor, size, placeholder);
  }

  suggestionRows(size: Size): Line[] {
    return this.#suggestions.rows(size);
  }

  #handleSuggestion(key: string): boolean {
    if (key === 'escape') this.#suggest('');
    else if (key === 'tab' || key === 'enter') this.#accept(key === 'enter');
    else return this.#suggestions.handle(key);
    return true;
  }

  #accept(entered: boolean): void {
    const value = this.#suggestions.current?.value ?? '';
    const finished = value.startsWith('/') || value === this.#completing;
    this.editor.replaceWord(entered && finished ? value : `${value} `);
    this.#suggest('');
    if (entered && finished) this.#enter();
  }

  #completable(): string {
    const { word, units, cursor } = this.editor;
    const isCommand =
      word.startsWith('/') && word.length === units.length && cursor === units.length;
    return isCommand || word.startsWith('@') ? word : '';
  }

  #suggest(word: string, keep?: string): void {
    const begins = word.startsWith('@') && !this.#completing.startsWith('@');
    this.#completing = word;
    const files = word.startsWith('@') ? completeFile(word.slice(1), this.#files) : [];
    this.#suggestions.offer(word.startsWith('/') ? completeCommand(word) : files, keep);
    if (begins) this.#listener.submit({ type: 'files.list' });
  }

  #moveVertically(direction: -1 | 1): void {
    const position = positionBeside(layOut(this.editor, this.#width), direction);
    if (position === undefined) this.history.browse(direction, this.editor);
    else this.editor.cursor = position;
  }

  #enter(): void {
    const { editor } = this;
    const { text, units } = editor;
    if (units[editor.cursor - 1]?.text === '\\') {
      editor.handle({ type: 'key', name: 'backspace' });
      return editor.insert('\n');
    }
    if (!text.trim()) return;
    // A folded paste is never a command, whatever it begins with.
    const submission = units[0]?.label
      ? ({ type: 'message.send', text } as const)
      : interpret(text);
    if (typeof submission === 'object' && submission.type === 'mistake') {
      return this.#listener.refuse(submission.message);
    }
    this.history.add(text, units);
    this.clear();
    this.#listener.submit(submission);
  }
}
