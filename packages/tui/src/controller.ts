import type { AgentCommand, AgentEvent, AgentState } from '@longhaul/core';
import { DialogQueue } from './dialogs/dialog-queue.js';
import { Flash } from './flash.js';
import { Composer } from './input/composer.js';
import type { Submission } from './input/slash-commands.js';
import { Navigator } from './navigator.js';
import { Session } from './session.js';
import type { Frame } from './terminal/canvas.js';
import { keyName, type Input } from './terminal/input.js';
import type { Terminal } from './terminal/terminal.js';
import { plural } from './text/format.js';
import { screenFrame, type Scene } from './views/screen.js';
import { Tabs } from './views/tabs.js';

export interface Surroundings {
  agent: AgentState;
  terminal: Terminal;
  send(command: AgentCommand): void;
  /** Asks for a frame, soon. */
  redraw(): void;
  quit(): void;
}

const QUIT_HINT = 'Press Ctrl+C again to quit';
const MOUSE_TAKEN = 'The dashboard has the mouse again';
const MOUSE_GIVEN = 'The terminal has the mouse: select as usual, and scroll with PgUp and PgDn';

/** Folds events into the scene, and decides what each key means. */
export class Controller implements Scene {
  session: Session;
  readonly flash: Flash;
  readonly tabs = new Tabs();
  readonly dialogs: DialogQueue;
  readonly composer = new Composer({
    submit: (submission) => this.#submit(submission),
    refuse: (reason) => this.flash.show(reason),
  });
  readonly #navigator = new Navigator(this, (text) => this.#copy(text));
  readonly #outside: Surroundings;
  /** The messages asked back, which return to the editor if the agent has not taken them. */
  readonly #withdrawing = new Set<string>();

  constructor(outside: Surroundings) {
    this.#outside = outside;
    this.session = new Session(outside.agent);
    this.flash = new Flash(outside.redraw);
    this.dialogs = new DialogQueue(outside.send, outside.redraw);
  }

  onEvent(event: AgentEvent): void {
    if (event.type === 'session.created') this.session = new Session(this.#outside.agent);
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
    const quitting = this.flash.text === QUIT_HINT;
    this.flash.clear();
    if (input.type !== 'mouse') this.#navigator.dropSelection();
    if (key === 'ctrl+c') return quitting ? this.#outside.quit() : this.#clear(input);
    if (key === 'ctrl+p') return this.#togglePause();
    if (key === 'ctrl+z') return this.#outside.terminal.suspend();
    if (key === 'ctrl+l') return this.#outside.terminal.repaint();
    if (this.dialogs.current) this.#toDialog(input);
    else this.#toComposer(input);
  }

  frame(now: number): Frame {
    return this.#navigator.frame(() => screenFrame(this, this.#outside.terminal.size, now));
  }

  dispose(): void {
    this.dialogs.dispose();
    this.flash.clear();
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
    if (!this.#navigator.handleSpare(key)) this.#navigator.handle(input);
  }

  #toComposer(input: Input): void {
    const { composer, tabs } = this;
    const key = keyName(input);
    if (key === 'ctrl+r') return this.#searchHistory();
    if (composer.editor.isEmpty) {
      if (key === 'ctrl+d') return this.#outside.quit();
      if (this.#navigator.handleSpare(key) || (key === 'up' && this.#takeBack())) return;
    }
    if (composer.handle(input)) this.dialogs.noteOtherKey(!composer.editor.isEmpty);
    else if (key !== 'escape') this.#navigator.handle(input);
    else if (tabs.current !== 'Activity') tabs.show('Activity');
    else this.#interrupt();
  }

  #clear(input: Input): void {
    if (this.dialogs.current) this.dialogs.current.handle(input);
    else this.composer.clear();
    this.flash.show(QUIT_HINT);
  }

  #interrupt(): void {
    const { state, log } = this.session;
    const isBusy = state.running || state.phase !== 'idle' || log.hasRunningCall;
    if (isBusy) this.#outside.send({ type: 'run.interrupt' });
    else this.session.view.toEnd();
  }

  #togglePause(): void {
    const { session } = this;
    const resume = session.pausing || session.state.phase === 'paused';
    session.pausing = !resume && session.state.running;
    this.#outside.send({ type: resume ? 'run.unpause' : 'run.pause' });
  }

  #searchHistory(): void {
    const options = this.composer.history.texts.map((text) => ({
      value: text,
      label: text.slice(0, 500),
    }));
    this.dialogs.openMenu('History', { options }, (text) => text && this.composer.restore(text));
  }

  #takeBack(): boolean {
    const last = [...this.session.queued.values()].findLast(({ source }) => source === 'direct');
    if (!last) return false;
    this.#withdrawing.add(last.id);
    this.#outside.send({ type: 'message.withdraw', id: last.id });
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
        return this.flash.show(this.#outside.terminal.toggleMouse() ? MOUSE_TAKEN : MOUSE_GIVEN);
      case 'quit':
        return this.#outside.quit();
    }
    if (submission.type === 'shell.run') this.session.log.expectOwn(submission.command);
    if (submission.type !== 'files.list') {
      this.tabs.show('Activity');
      this.session.view.toEnd();
    }
    this.#outside.send(submission);
  }

  #copy(text: string): void {
    if (!text) return this.flash.show('Nothing to copy');
    this.#outside.terminal.copy(text);
    const amount = plural([...text].length, 'character');
    this.flash.show(`Copied ${amount}. If your terminal ignored that, try /mouse.`);
  }
}
