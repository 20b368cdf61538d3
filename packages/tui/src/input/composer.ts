import type { AgentEvent, CustomCommand, ReactiveState } from '@longhaul/core';
import { keyName, type Input } from '../terminal/keys.js';
import type { Frame, Line, Size } from '../text/line.js';
import { ChoiceList, type Choices } from '../widgets/choice-list.js';
import { editorFrame, layOut, positionBeside, PROMPT_WIDTH } from '../widgets/editor-view.js';
import { Editor, type Draft } from '../widgets/editor.js';
import { commonStart, completeCommand, completeFile, completePath } from './completion.js';
import type { History } from './history.js';
import { allCommands, interpret, type SlashCommand, type Submission } from './slash-commands.js';

const NEWLINE_KEYS = ['ctrl+j', 'alt+enter', 'shift+enter', 'ctrl+enter'];

/** How long Tab waits to hear of paths. An agent need not answer. */
const PATHS_MS = 500;

interface ComposerStates {
  draft: ReactiveState<Draft>;
  suggestions: ReactiveState<Choices>;
  customCommands: ReactiveState<readonly CustomCommand[]>;
}

interface ComposerListener {
  submit(submission: Submission): void;
  /** The text cannot be sent, and stays where it is. */
  refuse(reason: string): void;
  /** Tab was pressed after a word that begins no path. */
  onNoPath(): void;
}

/** The input line: an editor with history and completion. */
export class Composer {
  readonly editor: Editor;
  readonly history: History;
  readonly #listener: ComposerListener;
  readonly #suggestions: ChoiceList;
  readonly #custom: ReactiveState<readonly CustomCommand[]>;
  #files: readonly string[] = [];
  /** The `/command` or `@file` being completed, or nothing. */
  #completing = '';
  /** Set from a Tab until the paths have come. */
  #awaitingPaths: NodeJS.Timeout | undefined;
  #width = 80;

  constructor(states: ComposerStates, history: History, listener: ComposerListener) {
    this.editor = new Editor(states.draft);
    this.history = history;
    this.#suggestions = new ChoiceList(states.suggestions);
    this.#custom = states.customCommands;
    this.#listener = listener;
  }

  get isSuggesting(): boolean {
    return this.#suggestions.current !== undefined;
  }

  get commands(): SlashCommand[] {
    return allCommands(this.#custom.get());
  }

  apply(event: AgentEvent): void {
    if (event.type === 'commands.listed') this.#custom.set(event.commands);
    if (event.type === 'input.restored') this.restore(event.text);
    if (event.type === 'message.added' && event.source === 'direct') this.history.note(event.text);
    if (event.type !== 'session.updated' || !event.files) return;
    if (this.#awaitingPaths) return this.#completePath(event.files);
    this.#files = event.files;
    // A list that comes late must not move a choice that has been made meanwhile.
    if (this.#completing) this.#suggest(this.#completing, this.#suggestions.current?.value);
  }

  /** Says whether the input meant anything here. */
  handle(input: Input): boolean {
    const key = keyName(input);
    this.dispose();
    if (this.isSuggesting && this.#handleSuggestion(input)) return true;
    if (key === 'tab' && this.editor.word) return this.#askForPaths();
    if (key === 'up' || key === 'down') this.#moveVertically(key === 'up' ? -1 : 1);
    else if (key === 'enter') this.submit();
    else if (!this.edit(input)) return false;
    // A command recalled from history opens no list, which would take over the arrows.
    this.#suggest(key === 'up' || key === 'down' ? '' : this.#completable());
    return true;
  }

  /** Takes only what changes the text or moves the cursor, and says whether this did. */
  edit(input: Input): boolean {
    if (!NEWLINE_KEYS.includes(keyName(input))) return this.editor.handle(input);
    this.editor.insert('\n');
    return true;
  }

  submit(): void {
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
      : interpret(text, this.commands);
    if (submission.type === 'mistake') return this.#listener.refuse(submission.message);
    this.history.add(text, units);
    this.clear();
    this.#listener.submit(submission);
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

  dispose(): void {
    clearTimeout(this.#awaitingPaths);
    this.#awaitingPaths = undefined;
  }

  #handleSuggestion(input: Input): boolean {
    const key = keyName(input);
    if (key === 'escape') this.#suggest('');
    else if (key === 'tab' || key === 'enter' || this.#suggestions.click(input))
      this.#accept(key === 'enter');
    else return this.#suggestions.handle(key);
    return true;
  }

  #accept(entered: boolean): void {
    const value = this.#suggestions.current?.value ?? '';
    // A built-in command asks for what it lacks. One of the user's own would go without it.
    const isBuiltIn = allCommands([]).some(({ name }) => `/${name}` === value);
    const sends =
      entered && (value === this.#completing || (isBuiltIn && this.#completing.startsWith('/')));
    this.editor.replaceWord(sends || value.endsWith('/') ? value : `${value} `);
    this.#suggest('');
    if (sends) this.submit();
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
    this.#suggestions.offer(
      word.startsWith('/') ? completeCommand(word, this.commands) : files,
      keep,
    );
    if (begins) this.#listener.submit({ type: 'files.list' });
  }

  /** What stands before a path in its word, and the path. */
  get #typedPath(): [lead: string, prefix: string] {
    const [, lead = '', prefix = ''] = /^([!@"'`(]*)(.*)/.exec(this.editor.word) ?? [];
    return [lead, prefix];
  }

  #askForPaths(): true {
    this.#awaitingPaths = setTimeout(() => this.#completePath([]), PATHS_MS);
    this.#listener.submit({ type: 'files.list', prefix: this.#typedPath[1] });
    return true;
  }

  #completePath(paths: readonly string[]): void {
    this.dispose();
    this.#completing = '';
    const [lead, prefix] = this.#typedPath;
    const choices = completePath(prefix, paths).map(({ value, label }) => ({
      value: lead + value,
      label,
    }));
    if (choices.length === 0) return this.#listener.onNoPath();
    this.#suggestions.offer(choices);
    if (choices.length === 1) this.#accept(false);
    else this.editor.replaceWord(commonStart(choices.map(({ value }) => value)));
  }

  #moveVertically(direction: -1 | 1): void {
    const position = positionBeside(layOut(this.editor, this.#width), direction);
    if (position === undefined) this.history.browse(direction, this.editor);
    else this.editor.cursor = position;
  }
}
