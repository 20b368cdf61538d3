import { keyName, type Input, type MouseInput } from './terminal/keys.js';
import { textWidth } from './text/glyphs.js';
import type { Frame } from './text/line.js';
import { PAGE_TOP, type Scene } from './views/screen.js';
import { isClick, selectedText, selectionFrame } from './views/selection.js';
import type { Scrollable } from './widgets/pager.js';

const WHEEL_ROWS = 3;

interface NavigatorListener {
  copy(text: string): void;
  /** Hears of a click on text that has a target. */
  click(input: Input): void;
}

/** The keys and mouse actions that only change what is in sight. */
export class Navigator {
  readonly #scene: Scene;
  readonly #listener: NavigatorListener;
  #shown: Frame = { rows: [] };

  constructor(scene: Scene, listener: NavigatorListener) {
    this.#scene = scene;
    this.#listener = listener;
  }

  /** The selection while one is being dragged, and otherwise a new frame. */
  frame(draw: () => Frame): Frame {
    const selection = this.#scene.store.selection.get();
    if (selection && !isClick(selection)) return selectionFrame(selection);
    return (this.#shown = draw());
  }

  handle(input: Input): void {
    if (input.type === 'mouse') return this.#mouse(input);
    const { tabs, session } = this.#scene;
    if (input.type === 'click' && input.on === 'tab') return tabs.show(input.value);
    if (input.type === 'click' && tabs.changes.handle(input)) return;
    const page = tabs.pageRows;
    switch (keyName(input)) {
      case 'tab':
        return tabs.next(1);
      case 'shift+tab':
        return tabs.next(-1);
      case 'f1':
        return tabs.show('Help');
      case 'pageup':
        return this.#page.scroll(-page);
      case 'pagedown':
        return this.#page.scroll(page);
      case 'ctrl+home':
        return this.#page.toStart();
      case 'ctrl+end':
        return this.#page.toEnd();
      case 'shift+up':
      case 'alt+up':
        return session.view.pick(-1);
      case 'shift+down':
      case 'alt+down':
        return session.view.pick(1);
      case 'ctrl+o':
        return session.view.toggle();
    }
  }

  /** Takes the keys that an empty editor has no use for, and says whether this was one. */
  handleUnusedKey(key: string): boolean {
    const isArrow = key === 'up' || key === 'down';
    const { tabs } = this.#scene;
    if (tabs.current === 'Changes' && tabs.changes.handle({ type: 'key', name: key })) return true;
    if (key === 'home') this.#page.toStart();
    else if (key === 'end') this.#page.toEnd();
    else if (isArrow && tabs.current !== 'Activity') this.#page.scroll(key === 'up' ? -1 : 1);
    else return false;
    return true;
  }

  get #page(): Scrollable {
    return this.#scene.tabs.scrollable(this.#scene.session);
  }

  #mouse(input: MouseInput): void {
    const state = this.#scene.store.selection;
    const begun = state.get();
    const selection = begun && { ...begun, head: input };
    if (input.action === 'drag') return state.set(selection);
    const pressed = input.action === 'press';
    state.set(pressed ? { rows: this.#shown.rows, anchor: input, head: input } : undefined);
    if (input.action === 'wheel-up') this.#page.scroll(-WHEEL_ROWS);
    if (input.action === 'wheel-down') this.#page.scroll(WHEEL_ROWS);
    if (input.action !== 'release' || !selection) return;
    if (isClick(selection)) this.#click(input);
    else this.#listener.copy(selectedText(selection));
  }

  #click({ x, y }: MouseInput): void {
    const { tabs, session } = this.#scene;
    let edge = 0;
    const target = this.#shown.rows[y]?.find(({ text }) => x < (edge += textWidth(text)))?.style
      .target;
    const [on = '', value = ''] = target?.split(' ') ?? [];
    if (target) this.#listener.click({ type: 'click', on, value });
    else if (tabs.current === 'Activity') session.view.toggleAt(y - PAGE_TOP);
  }
}
