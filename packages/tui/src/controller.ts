import type { AgentEvent, AgentState, EventType } from '@longhaul/core';
import { Actions, type Connections } from './actions.js';
import { Attention } from './attention.js';
import { DialogQueue } from './dialogs/dialog-queue.js';
import { Composer } from './input/composer.js';
import { History, type HistoryStore } from './input/history.js';
import { Navigator } from './navigator.js';
import { Session } from './session.js';
import { createStore, type Store } from './store.js';
import { keyName, type Input } from './terminal/keys.js';
import type { Frame } from './text/line.js';
import { RunList } from './views/run-list.js';
import { screenFrame, type Scene } from './views/screen.js';
import { Tabs } from './views/tabs.js';

interface ControllerOptions extends Connections {
  agent: AgentState;
  history?: HistoryStore;
  /** Hears of every change to what is on the screen. */
  onChange(): void;
}

const QUIT_HINT = 'Press Ctrl+C again to quit';
/** After these, the Changes tab is out of date. */
const CHANGES_FILES = new Set<EventType>(['files.changed', 'files.restored', 'run.completed']);

/** Passes each event to the parts of the scene, and decides which of them a key is for. */
export class Controller implements Scene {
  session: Session;
  readonly store: Store;
  readonly tabs: Tabs;
  readonly dialogs: DialogQueue;
  readonly composer: Composer;
  readonly runList: RunList;
  readonly attention = new Attention(this);
  readonly #options: ControllerOptions;
  readonly #actions: Actions;
  readonly #navigator = new Navigator(this, {
    copy: (text) => this.#actions.copy(text),
    click: (input) => this.onInput(input),
  });

  constructor(options: ControllerOptions) {
    const store = createStore(options.onChange);
    this.#options = options;
    this.#actions = new Actions(this, options);
    this.store = store;
    this.session = new Session(options.agent, store);
    this.tabs = new Tabs(store);
    this.runList = new RunList(store.runs);
    this.composer = new Composer(store, new History(options.history), {
      submit: (submission) => this.#actions.submit(submission),
      refuse: (reason) => this.#actions.tell(reason),
      onNoPath: () => this.tabs.next(1),
    });
    this.dialogs = new DialogQueue(store, this.composer, options.send);
    store.tab.subscribe(() => this.#refreshChanges());
  }

  onEvent(event: AgentEvent): void {
    this.attention.apply(event);
    this.dialogs.apply(event);
    if (event.type === 'session.created') {
      this.session = new Session(this.#options.agent, this.store);
      this.tabs.show('Activity');
    }
    if (event.type === 'runs.listed') this.runList.list(event.runs);
    for (const part of [this.session, this.composer, this.tabs.changes, this.#actions])
      part.apply(event);
    if (CHANGES_FILES.has(event.type)) this.#refreshChanges();
  }

  onInput(input: Input): void {
    const key = keyName(input);
    const quitting = this.store.statusMessage.get() === QUIT_HINT;
    this.#actions.tell('');
    // A drag whose release never came is over.
    if (input.type !== 'mouse') this.store.selection.set(undefined);
    if (key === 'ctrl+c') return quitting ? this.#options.quit() : this.#clear(input);
    if (key === 'ctrl+p') return this.#actions.togglePause();
    if (key === 'ctrl+z') return this.#options.terminal.suspend();
    if (key === 'ctrl+l') return this.#options.terminal.repaint();
    if (this.dialogs.current ? this.dialogs.current.handle(input) : this.#toInput(input)) return;
    if (key === 'escape') this.#actions.escape();
    else if (this.runList.isShown && input.type !== 'mouse') return;
    else if (!this.#navigator.handleUnusedKey(key)) this.#navigator.handle(input);
  }

  frame(now: number): Frame {
    return this.#navigator.frame(() => screenFrame(this, this.#options.terminal.size, now));
  }

  dispose(): void {
    this.dialogs.closeAll();
    this.composer.dispose();
    this.#actions.tell('');
  }

  /** Says whether the input line, or a key that stands for an action, took the input. */
  #toInput(input: Input): boolean {
    const { composer, runList } = this;
    const key = keyName(input);
    if (runList.isShown && !composer.isSuggesting && this.#toRunList(input)) return true;
    if (key === 'ctrl+r') this.#actions.searchHistory();
    else if (key === 'ctrl+g') this.#actions.editExternally();
    else return (composer.editor.isEmpty && this.#toEmptyInput(key)) || composer.handle(input);
    return true;
  }

  /** The keys that mean something else while there is no text to edit. */
  #toEmptyInput(key: string): boolean {
    if (key === 'ctrl+d') this.#options.quit();
    else if (key === 'ctrl+f') this.#actions.search();
    else if (key === 'enter') return this.#actions.sendQueued();
    else return this.#navigator.handleUnusedKey(key) || (key === 'up' && this.#actions.takeBack());
    return true;
  }

  #toRunList(input: Input): boolean {
    const moved = this.runList.handle(input);
    const opens =
      this.composer.editor.isEmpty &&
      (keyName(input) === 'enter' || (moved && input.type === 'click'));
    if (opens) this.#actions.openRun();
    return moved || opens;
  }

  #clear(input: Input): void {
    if (this.dialogs.current) this.dialogs.current.handle(input);
    else this.composer.clear();
    this.#actions.tell(QUIT_HINT);
  }

  #refreshChanges(): void {
    if (this.tabs.current === 'Changes') this.#options.send({ type: 'files.diff' });
  }
}
