import type { Menu } from '@longhaul/core';
import { keyName, type Input } from '../terminal/keys.js';
import { box, BOX, fill, stack, type Hint } from '../text/layout.js';
import { muted, span, type Frame, type Size } from '../text/line.js';
import { theme } from '../text/theme.js';
import { wrap } from '../text/wrap.js';
import { ChoiceList, type Choice } from '../widgets/choice-list.js';
import { editorFrame } from '../widgets/editor-view.js';
import { Editor } from '../widgets/editor.js';
import { Pager } from '../widgets/pager.js';
import type { Dialog, DialogStates } from './dialog.js';

const LIST_ROWS = 16;

/** A list that narrows as one types. The message's first line is its title. */
export class MenuDialog implements Dialog {
  readonly hints: Hint[] = [
    ['↑↓', 'choose'],
    ['enter', 'confirm'],
    ['esc', 'close'],
  ];
  readonly #message: string;
  readonly #menu: Omit<Menu, 'id'>;
  readonly #answer: (value?: string) => void;
  readonly #filter: Editor;
  readonly #pager: Pager;
  readonly #list: ChoiceList;
  #messageOverflows = false;

  constructor(
    message: string,
    menu: Omit<Menu, 'id'>,
    states: DialogStates,
    answer: (value?: string) => void,
  ) {
    this.#message = message.replace(/^```.*\n?/gm, '').trim();
    this.#menu = menu;
    this.#answer = answer;
    this.#filter = new Editor(states.dialogDraft);
    this.#pager = new Pager(states.dialogScroll);
    this.#list = new ChoiceList(states.dialogChoices);
    this.#filter.insert(menu.typed ?? '');
    this.#list.offer(this.#matches());
  }

  handle(input: Input): boolean {
    const key = keyName(input);
    const paging = this.#messageOverflows && (key === 'pageup' || key === 'pagedown');
    if (key === 'escape') this.#answer();
    else if ((key === 'enter' || this.#list.click(input)) && this.#list.current)
      this.#answer(this.#list.current.value);
    else if (paging) this.#pager.scroll(key === 'pageup' ? -3 : 3);
    else if (this.#filter.handle(input)) this.#list.offer(this.#matches());
    else return this.#list.handle(key);
    return true;
  }

  frame(size: Size): Frame {
    const { options, freeText } = this.#menu;
    const width = size.width - BOX.width;
    const room = size.height - BOX.height - 1;
    const [first = '', ...rest] = this.#message.split('\n');
    const titled = first.length <= width - 2;
    const text = (titled ? rest.join('\n') : this.#message).replace(/^\n+/, '');
    const message = text ? wrap([span(text)], width) : [];

    // The list keeps its height as it narrows, so that the box holds still.
    const wanted = Math.min(LIST_ROWS, Math.max(1, options.length + (freeText ? 1 : 0)));
    const height = Math.max(1, Math.min(wanted, Math.max(room / 2, room - message.length - 1) | 0));
    this.#messageOverflows = message.length > room - height - 1;
    const about = text ? [...this.#pager.window(message, room - height - 1), []] : [];
    const choices = this.#list.rows({ width, height });
    const nothing = freeText
      ? []
      : [[muted(options.length ? '  No match' : '  Nothing to choose')]];
    const content = stack(
      about,
      editorFrame(this.#filter, { width, height: 1 }, freeText ?? 'Type to filter'),
      fill(choices.length > 0 ? choices : nothing, height),
    );
    return box(titled ? first : 'Choose', content, size.width, theme.accent);
  }

  #matches(): Choice[] {
    const typed = this.#filter.text.trim();
    const words = typed.toLowerCase().split(/\s+/);
    const holds = (text: string) => words.every((word) => text.toLowerCase().includes(word));
    const rank = ({ value, label, detail = '' }: Choice) =>
      [value === typed, holds(label), holds(`${label} ${detail} ${value}`)].indexOf(true);
    const matches = this.#menu.options
      .filter((option) => rank(option) >= 0)
      .sort((a, b) => rank(a) - rank(b));
    const isNew = this.#menu.freeText && typed && matches[0]?.value !== typed;
    return isNew ? [...matches, { value: typed, label: `Use “${typed}”` }] : matches;
  }
}
