import type { AgentCommand, AgentEvent, AgentState } from '@longhaul/core';
import { DialogQueue } from './dialogs/dialog-queue.js';
import { Composer } from './input/composer.js';
import type { Submission } from './input/slash-commands.js';
import { Navigator } from './navigator.js';
import { Session } from './session.js';
import { createStore, type Store } from './store.js';
import { keyName, type Input } from './terminal/keys.js';
import type { Terminal } from './terminal/terminal.js';
import { plural } from './text/format.js';
import type { Frame } from './text/line.js';
import { screenFrame, type Scene } from './views/screen.js';
import { Tabs } from './views/tabs.js';

export interface Connections {
  agent: AgentState;
  terminal: Terminal;
  send(command: AgentCommand): void;
  /** Hears of every change to what is on the screen. */
  onChange(): void;
  quit(): void;
}

const STATUS_MESSAGE_MS = 4000;
const QUIT_HINT = 'Press Ctrl+C again to quit';
const MOUSE_TAKEN = 'The dashboard has the mouse again';
const MOUSE_GIVEN = 'The terminal has the mouse: select as usual, and scroll with PgUp and PgDn';

/** Folds events into the scene, and decides what each key means. */
export class Controller implements Scene {
  session: Session;
  readonly store: Store;
  readonly tabs: Tabs;
  readonly dialogs: DialogQueue;
  readonly composer: Composer;
  readonly #navigator = new Navigator(this, (text) => this.#copy(text));
  readonly #connections: Connections;
  /** The messages asked back, which return to the editor if the agent has not taken them. */
  readonly #withdrawing = new Set<string>();
  #statusTimer: NodeJS.Timeout | undefined;

  constructor(connections: Connections) {
    const store = createStore(connections.onChange);
    this.#connections = connections;
    this.store = store;
    this.session = new Session(connections.agent, store);
    this.tabs = new Tabs(store.tab, store.pageScroll);
    this.dialogs = new DialogQueue(store, connections.send);
    this.composer = new Composer(store, {
      submit: (submission) => this.#submit(submission),
      refuse: (reason) => this.#tell(reason),
    });
  }

  onEvent(event: AgentEvent): void {
    if (event.type === 'session.created')
      this.session = new Session(this.#connections.agent, this.store);
    this.session.apply(event);
    this.dialogs.apply(event);
    if (event.type === 'session.updated' && event.files) this.composer.setFiles(event.files);
    if (event.type === 'message.added' && event.source === 'direct') {
      this.composer.history.add(event.text);
    }
    if (event.type === 'message.queued' && event.withdrawn && this.#withdrawing.delete(event.id)) {
      this.composer.restore(event.text);
    }
  }

  onInput(input: Input): void {
    const key = keyName(input);
    const quitting = this.store.statusMessage.get() === QUIT_HINT;
    this.#tell('');
    if (input.type !== 'mouse') this.store.selection.set(undefined);
    if (key === 'ctrl+c') return quitting ? this.#connections.quit() : this.#clear(input);
    if (key === 'ctrl+p') return this.#togglePause();
    if (key === 'ctrl+z') return this.#connections.terminal.suspend();
    if (key === 'ctrl+l') return this.#connections.terminal.repaint();
    if (this.dialogs.current) this.#toDialog(input);
    else this.#toComposer(input);
  }

  frame(now: number): Frame {
    return this.#navigator.frame(() => screenFrame(this, this.#connections.terminal.size, now));
  }

  dispose(): void {
    this.dialogs.dispose();
    clearTimeout(this.#statusTimer);
  }

  /** Shows a message in place of the key hints, for a moment or until the next key. */
  #tell(message: string): void {
    clearTimeout(this.#statusTimer);
    this.store.statusMessage.set(message);
    if (message) this.#statusTimer = setTimeout(() => this.#tell(''), STATUS_MESSAGE_MS);
  }

  #toDialog(input: Input): void {
    const { dialogs } = this;
    const { editor } = this.composer;
    const key = keyName(input);
    if (dialogs.isReady && dialogs.current?.handle(input)) return;
    if (key === 'escape') return this.#interrupt();
    const typed = input.type === 'text' || input.type === 'paste' || key === 'backspace';
    // Whoever was writing a message goes on writing it. Enter cannot send it unseen.
    if (typed && !editor.isEmpty) editor.handle(input);
    if (typed || (key && !dialogs.isReady)) dialogs.noteOtherKey(!editor.isEmpty);
    if (!this.#navigator.handleUnusedKey(key)) this.#navigator.handle(input);
  }

  #toComposer(input: Input): void {
    const { composer, tabs } = this;
    const key = keyName(input);
    if (key === 'ctrl+r') return this.#searchHistory();
    if (composer.editor.isEmpty) {
      if (key === 'ctrl+d') return this.#connections.quit();
      if (this.#navigator.handleUnusedKey(key) || (key === 'up' && this.#takeBack())) return;
    }
    if (composer.handle(input)) this.dialogs.noteOtherKey(!composer.editor.isEmpty);
    else if (key !== 'escape') this.#navigator.handle(input);
    else if (tabs.current !== 'Activity') tabs.show('Activity');
    else this.#interrupt();
  }

  #clear(input: Input): void {
    if (this.dialogs.current) this.dialogs.current.handle(input);
    else this.composer.clear();
    this.#tell(QUIT_HINT);
  }

  #interrupt(): void {
    const { state, log } = this.session;
    const isBusy = state.running || state.phase !== 'idle' || log.hasRunningCall;
    if (isBusy) this.#connections.send({ type: 'run.interrupt' });
    else this.session.view.toEnd();
  }

  #togglePause(): void {
    const { session } = this;
    const resume = session.facts.pausing || session.state.phase === 'paused';
    session.update({ pausing: !resume && session.state.running });
    this.#connections.send({ type: resume ? 'run.unpause' : 'run.pause' });
  }

  #searchHistory(): void {
    const options = this.composer.history.texts.map((text) => ({
      value: text,
      label: text.slice(0, 500),
    }));
    this.dialogs.openMenu('History', { options }, (text) => text && this.composer.restore(text));
  }

  #takeBack(): boolean {
    const last = this.session.facts.queued.findLast(({ source }) => source === 'direct');
    if (!last) return false;
    this.#withdrawing.add(last.id);
    this.#connections.send({ type: 'message.withdraw', id: last.id });
    return true;
  }

  #submit(submission: Submission): void {
    switch (submission) {
      case 'help':
        return this.tabs.show('Help');
      case 'context':
        return this.tabs.show('Context');
      case 'copy':
        return this.#copy(this.session.log.lastReply ?? '');
      case 'mouse':
        return this.#tell(this.#connections.terminal.toggleMouse() ? MOUSE_TAKEN : MOUSE_GIVEN);
      case 'quit':
        return this.#connections.quit();
    }
    if (submission.type === 'shell.run') this.session.log.expectUserCommand(submission.command);
    if (submission.type !== 'files.list') {
      this.tabs.show('Activity');
      this.session.view.toEnd();
    }
    this.#connections.send(submission);
  }

  #copy(text: string): void {
    if (!text) return this.#tell('Nothing to copy');
    this.#connections.terminal.copy(text);
    const amount = plural([...text].length, 'character');
    this.#tell(`Copied ${amount}. If your terminal ignored that, try /mouse.`);
  }
}
