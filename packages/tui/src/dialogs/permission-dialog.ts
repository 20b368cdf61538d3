import type { PermissionChoice, ReactiveState } from '@longhaul/core';
import { keyName, type Input } from '../terminal/keys.js';
import { fit, gap, muted, span, type Frame, type Line, type Size } from '../text/line.js';
import { theme } from '../text/theme.js';
import { editorFrame } from '../widgets/editor-view.js';
import { Editor } from '../widgets/editor.js';
import { box, BOX, stack, type Hint } from '../widgets/layout.js';
import { Pager } from '../widgets/pager.js';
import type { Dialog, DialogStates, PendingAnswer } from './dialog.js';
import { patternRows, requestRows, type Request } from './request-rows.js';

interface Answer {
  key: string;
  choice: PermissionChoice;
  label: string;
  remembers?: true;
}

/** The console prompt's letters, in two columns: those that let the call run, and the others. */
const ANSWERS: Answer[] = [
  { key: 'a', choice: 'allow', label: 'Allow once' },
  { key: 'A', choice: 'always', label: 'Always allow', remembers: true },
  { key: 'c', choice: 'continue', label: 'Continue anyway' },
  { key: 'd', choice: 'deny', label: 'Deny' },
  { key: 'D', choice: 'deny-always', label: 'Always deny', remembers: true },
  { key: 's', choice: 'stop', label: 'Stop the run' },
];
const COLUMN_ROWS = 3;
const COLUMN_WIDTH = 28;
const ARROWS: Record<string, number> = { up: -1, down: 1, left: -COLUMN_ROWS, right: COLUMN_ROWS };

/** May this call run? No answer is marked at first, so Enter alone is never a yes. */
export class PermissionDialog implements Dialog {
  readonly guarded = true;
  readonly #request: Request;
  readonly #answer: (choice: PermissionChoice, message?: string) => void;
  readonly #pager: Pager;
  readonly #editor: Editor;
  readonly #pending: ReactiveState<PendingAnswer>;
  #body: { width: number; rows: Line[] } | undefined;
  #page = 1;

  constructor(
    request: Request,
    states: DialogStates,
    answer: (choice: PermissionChoice, message?: string) => void,
  ) {
    this.#request = request;
    this.#answer = answer;
    this.#pager = new Pager(states.dialogScroll);
    this.#editor = new Editor(states.dialogDraft);
    this.#pending = states.dialogAnswer;
    this.#pending.set({});
  }

  get #marked(): Answer | undefined {
    return ANSWERS.find(({ choice }) => choice === this.#pending.get().marked);
  }

  /** Present while a message for the model is being written. */
  get #message(): Editor | undefined {
    return this.#pending.get().writing ? this.#editor : undefined;
  }

  get hints(): Hint[] {
    if (this.#message)
      return [
        ['enter', 'deny and send'],
        ['esc', 'back'],
      ];
    return [
      ['m', 'deny with a message'],
      ['esc', 'interrupt'],
      ['↑↓ enter', 'choose'],
    ];
  }

  handle(input: Input): boolean {
    const key = input.type === 'text' ? input.text : keyName(input);
    if (input.type === 'mouse') return this.#wheel(input.action);
    if (input.type === 'key' && (key === 'pageup' || key === 'pagedown')) {
      this.#pager.scroll(key === 'pageup' ? -this.#page : this.#page);
      return true;
    }
    if (this.#message) return this.#write(input, this.#message);
    return input.type === 'text' ? this.#letter(key) : this.#navigate(key);
  }

  frame(size: Size, ready: boolean): Frame {
    const { kind, tool, patterns } = this.#request;
    const width = size.width - BOX.width;
    if (this.#body?.width !== width)
      this.#body = { width, rows: requestRows(this.#request, width) };

    const remembered = patternRows(patterns, width);
    const controls = this.#message
      ? editorFrame(
          this.#message,
          { width, height: COLUMN_ROWS },
          'Tell the model what to do instead',
        )
      : { rows: this.#answerRows(width, ready) };
    // A long list of rules scrolls with the rest, so that the answers stay on the screen.
    const pinned = remembered.length <= size.height / 6 ? remembered : [];
    const rows = pinned === remembered ? this.#body.rows : [...this.#body.rows, [], ...remembered];
    const room = size.height - BOX.height - controls.rows.length - pinned.length - 1;
    this.#page = Math.max(1, room - 2);

    const content = stack(this.#pager.window(rows, room), [[]], controls, pinned);
    if (kind === 'loop') return box(`Loop: let ${tool} go on?`, content, size.width, theme.danger);
    return box(`Allow ${tool}?`, content, size.width, theme.warning);
  }

  #isOffered(answer: Answer): boolean {
    return !answer.remembers || this.#request.patterns.length > 0;
  }

  #answerRows(width: number, ready: boolean): Line[] {
    const cell = (answer: Answer): Line => {
      if (!ready || !this.#isOffered(answer)) return [muted(`  ·  ${answer.label}`)];
      const marked = answer === this.#marked;
      const label = span(answer.label, marked ? theme.selected : theme.plain);
      return [span(`${marked ? '▸' : ' '} ${answer.key}`, theme.title), gap(2), label];
    };
    const cells = ANSWERS.map(cell);
    const column = Math.min(COLUMN_WIDTH, Math.ceil(width / 2));
    return cells
      .slice(0, COLUMN_ROWS)
      .map((left, row) => [...fit(left, column), ...(cells[row + COLUMN_ROWS] ?? [])]);
  }

  #wheel(action: string): boolean {
    if (!action.startsWith('wheel') || (this.#body?.rows.length ?? 0) <= this.#page + 2)
      return false;
    this.#pager.scroll(action === 'wheel-up' ? -3 : 3);
    return true;
  }

  #letter(letter: string): boolean {
    const answer = ANSWERS.find(({ key }) => key === letter);
    if (letter === 'm') this.#pending.set({ writing: true });
    else if (answer && this.#isOffered(answer)) this.#answer(answer.choice);
    else return false;
    return true;
  }

  #navigate(key: string): boolean {
    const step = ARROWS[key];
    if (step) this.#pending.set({ marked: this.#next(step)?.choice });
    else if (key === 'enter' && this.#marked) this.#answer(this.#marked.choice);
    else return false;
    return true;
  }

  #next(step: number, from = this.#marked): Answer | undefined {
    const answer = from ? ANSWERS.at((ANSWERS.indexOf(from) + step) % ANSWERS.length) : ANSWERS[0];
    return answer && !this.#isOffered(answer) ? this.#next(step, answer) : answer;
  }

  #write(input: Input, message: Editor): boolean {
    const key = keyName(input);
    if (key === 'escape') this.#pending.set({});
    else if (key === 'enter') this.#answer('deny', message.text.trim());
    else return message.handle(input);
    return true;
  }
}
