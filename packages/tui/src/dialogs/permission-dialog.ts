import type { ReactiveState } from '@longhaul/core';
import type { Composer } from '../input/composer.js';
import { keyName, type Input } from '../terminal/keys.js';
import { box, BOX, stack, type Hint } from '../text/layout.js';
import type { Frame, Line, Size } from '../text/line.js';
import { theme } from '../text/theme.js';
import { editorFrame } from '../widgets/editor-view.js';
import { Editor } from '../widgets/editor.js';
import { Pager } from '../widgets/pager.js';
import { AnswerKeys } from './answer-keys.js';
import { answerBeside, answerRows, answersTo, type Answer, type Decision } from './answers.js';
import type { Dialog, DialogStates, PendingAnswer } from './dialog.js';
import { patternRows, requestRows, type Request } from './request-rows.js';

export interface PermissionStates extends DialogStates {
  dialogIsReady: ReactiveState<boolean>;
}

const ARROWS = ['up', 'down', 'left', 'right'];
const MESSAGE_ROWS = 3;

/**
 * May this call run? It comes unasked, so the input stays in use beneath it: whatever is not
 * plainly an answer is written there. No answer is marked at first, so Enter alone is never a yes.
 */
export class PermissionDialog implements Dialog {
  readonly #request: Request;
  readonly #answers: Answer[][];
  readonly #composer: Composer;
  readonly #states: PermissionStates;
  readonly #decide: (decision: Decision) => void;
  readonly #pager: Pager;
  readonly #message: Editor;
  readonly #keys: AnswerKeys;
  #body: { width: number; rows: Line[] } | undefined;
  #page = 1;

  constructor(
    request: Request,
    composer: Composer,
    states: PermissionStates,
    decide: (decision: Decision) => void,
  ) {
    this.#request = request;
    this.#answers = answersTo(request);
    this.#composer = composer;
    this.#states = states;
    this.#decide = decide;
    this.#pager = new Pager(states.dialogScroll);
    this.#message = new Editor(states.dialogDraft);
    this.#keys = new AnswerKeys({
      draft: composer.editor,
      isReady: states.dialogIsReady,
      isAnswer: (letter) => this.#answers.flat().some(({ key }) => key === letter),
      mark: (marked) => states.dialogAnswer.set({ marked }),
      answer: (letter) => this.#answer(letter),
    });
    states.dialogAnswer.set({});
  }

  get hints(): Hint[] {
    if (this.#pending.writing)
      return [
        ['enter', 'deny and send'],
        ['esc', 'back'],
      ];
    if (this.#composer.editor.isEmpty || this.#pending.marked)
      return [
        ['↑↓ enter', 'choose'],
        ['esc', 'interrupt'],
      ];
    return [
      ['enter', 'queue your message'],
      ['^C', 'clear it'],
      ['↑↓', 'choose an answer'],
    ];
  }

  handle(input: Input): boolean {
    const key = keyName(input);
    if (input.type === 'mouse') return this.#wheel(input.action);
    if (key === 'pageup' || key === 'pagedown')
      this.#pager.scroll(key === 'pageup' ? -this.#page : this.#page);
    else if (this.#pending.writing) return this.#write(input);
    else if (input.type !== 'text' || !this.#keys.hold(input.text))
      return this.#choose(input) || this.#type(input);
    return true;
  }

  frame(size: Size): Frame {
    const { editor } = this.#composer;
    const showsDraft = !editor.isEmpty && !this.#pending.writing;
    const height = size.height >= 16 ? 2 : 1;
    const draft = showsDraft ? this.#composer.frame({ ...size, height }, '') : { rows: [] };
    return stack(this.#box({ ...size, height: size.height - draft.rows.length }), draft);
  }

  dispose(): void {
    this.#keys.dispose();
  }

  get #pending(): PendingAnswer {
    return this.#states.dialogAnswer.get();
  }

  #box(size: Size): Frame {
    const { kind, tool, patterns } = this.#request;
    const width = size.width - BOX.width;
    if (!this.#body) this.#keys.awaitSilence();
    if (this.#body?.width !== width)
      this.#body = { width, rows: requestRows(this.#request, width) };

    const remembered = patternRows(patterns, width);
    const controls = this.#pending.writing
      ? editorFrame(
          this.#message,
          { width, height: MESSAGE_ROWS },
          'Tell the model what to do instead',
        )
      : { rows: answerRows(this.#answers, this.#pending.marked, this.#keys.takesLetters, width) };
    // A long list of rules scrolls with the rest, so that the answers stay on the screen.
    const pinned = remembered.length <= size.height / 6 ? remembered : [];
    const rows = pinned === remembered ? this.#body.rows : [...this.#body.rows, [], ...remembered];
    const spacer = size.height > 10 ? [[]] : [];
    const room = size.height - BOX.height - controls.rows.length - pinned.length - spacer.length;
    this.#page = Math.max(1, room - 2);

    const content = stack(this.#pager.window(rows, room), spacer, controls, pinned);
    if (kind === 'loop') return box(`Loop: let ${tool} go on?`, content, size.width, theme.danger);
    return box(`Allow ${tool}?`, content, size.width, theme.warning);
  }

  #answer(letter: string): void {
    const decision = this.#answers.flat().find(({ key }) => key === letter)?.decision;
    if (decision) this.#decide(decision);
    else this.#states.dialogAnswer.set({ writing: true });
  }

  /** Takes the clicks and keys that can only be meant for the answers. */
  #choose(input: Input): boolean {
    const key = keyName(input);
    const { marked } = this.#pending;
    const hasDraft = !this.#composer.editor.isEmpty;
    const movesCursor = hasDraft && !marked && (key === 'left' || key === 'right');
    if (!this.#states.dialogIsReady.get()) return false;
    if (input.type === 'click' && input.on === 'answer') {
      this.#keys.release();
      this.#answer(input.value);
    } else if (key === 'enter' && marked && !(hasDraft && this.#keys.held)) {
      this.#keys.release();
      this.#answer(marked);
    } else if (ARROWS.includes(key) && !movesCursor) {
      this.#keys.release();
      this.#states.dialogAnswer.set({ marked: answerBeside(this.#answers, marked, key)?.key });
    } else if (marked === 'm' && !hasDraft && isPasted(input)) {
      this.#keys.release();
      this.#answer(marked);
      this.#write(input);
    } else return false;
    return true;
  }

  #type(input: Input): boolean {
    const { editor } = this.#composer;
    const key = keyName(input);
    const held = this.#keys.release();
    if (key === 'escape' || input.type === 'click') return false;
    if (held && (!key || !editor.isEmpty)) editor.insert(held);
    // Someone who has not yet seen the question may be ending a sentence that it makes pointless.
    const sends = key === 'enter' && this.#keys.wasSeen;
    if (sends) this.#composer.submit();
    const used = sends || ((!key || !editor.isEmpty) && this.#composer.edit(input));
    if (used) this.#states.dialogAnswer.set({});
    if (used || !this.#states.dialogIsReady.get()) this.#keys.awaitSilence();
    return used;
  }

  #wheel(action: string): boolean {
    const overflows = (this.#body?.rows.length ?? 0) > this.#page + 2;
    if (!action.startsWith('wheel') || !overflows) return false;
    this.#pager.scroll(action === 'wheel-up' ? -3 : 3);
    return true;
  }

  #write(input: Input): boolean {
    const key = keyName(input);
    const message = this.#message.text.trim();
    if (key === 'escape') this.#states.dialogAnswer.set({});
    else if (key === 'enter') this.#decide({ choice: 'deny', ...(message && { message }) });
    else return this.#message.handle(input);
    return true;
  }
}

/** Several words at once were not typed, whether or not the terminal says so. */
function isPasted(input: Input): boolean {
  return input.type === 'paste' || (input.type === 'text' && /\S\s+\S+\s+\S/.test(input.text));
}
