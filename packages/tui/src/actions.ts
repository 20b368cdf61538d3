import type { AgentCommand, AgentEvent } from '@longhaul/core';
import type { Submission } from './input/slash-commands.js';
import { runEditor } from './terminal/external-editor.js';
import type { Terminal } from './terminal/terminal.js';
import { plural } from './text/format.js';
import type { Scene } from './views/screen.js';

const STATUS_MESSAGE_MS = 4000;
const MOUSE_TAKEN = 'The dashboard has the mouse again';
const MOUSE_GIVEN = 'The terminal has the mouse: select as usual, and scroll with PgUp and PgDn';
const TAB_FOR = { help: 'Help', context: 'Context', changes: 'Changes' } as const;
const OPEN_A_RUN = 'Open a run first';
/** These show a run's work or ask about it, which the list of runs has no place for. */
const NEEDS_OPEN_RUN = new Set<Submission['type']>([
  'help',
  'context',
  'changes',
  'copy',
  'session.report',
  'session.rename',
  'files.undo',
  'files.redo',
]);

export interface Connections {
  terminal: Terminal;
  send(command: AgentCommand): void;
  quit(): void;
}

/** What the user can have done, whichever key or command asked for it. */
export class Actions {
  readonly #scene: Scene;
  readonly #connections: Connections;
  /** The messages asked back, and what becomes of each if the agent has not taken it meanwhile. */
  readonly #withdrawing = new Map<string, (text: string) => void>();
  #statusTimer: NodeJS.Timeout | undefined;

  constructor(scene: Scene, connections: Connections) {
    this.#scene = scene;
    this.#connections = connections;
  }

  apply(event: AgentEvent): void {
    if (event.type === 'message.queued' && event.withdrawn) {
      this.#withdrawing.get(event.id)?.(event.text);
      this.#withdrawing.delete(event.id);
    }
    // The list of runs has no log to show these in.
    const isNotice =
      event.type === 'error.occurred' || (event.type === 'notice.raised' && !event.menu);
    if (isNotice && this.#scene.runList.isShown) this.tell(event.message);
  }

  /** Shows a message in place of the key hints, for a moment or until the next key. */
  tell(message: string): void {
    clearTimeout(this.#statusTimer);
    this.#scene.store.statusMessage.set(message);
    if (message) this.#statusTimer = setTimeout(() => this.tell(''), STATUS_MESSAGE_MS);
  }

  submit(submission: Submission): void {
    const { session, tabs, runList } = this.#scene;
    if (runList.isShown && NEEDS_OPEN_RUN.has(submission.type)) return this.tell(OPEN_A_RUN);
    switch (submission.type) {
      case 'help':
      case 'context':
      case 'changes':
        return tabs.show(TAB_FOR[submission.type]);
      case 'search':
        return this.search(submission.query);
      case 'copy':
        return this.copy(session.log.lastReply ?? '');
      case 'mouse':
        return this.tell(this.#connections.terminal.toggleMouse() ? MOUSE_TAKEN : MOUSE_GIVEN);
      case 'quit':
        return this.#connections.quit();
      case 'files.list':
        return this.#connections.send(submission);
    }
    if (runList.isShown) return this.#sendToRuns(submission, 'Sent to');
    if (submission.type === 'shell.run') session.log.expectUserCommand(submission.command);
    tabs.show('Activity');
    session.view.toEnd();
    this.#connections.send(submission);
  }

  /** Goes back one level: from a tab to the log, from a run to the list, from work to rest. */
  escape(): void {
    const { session, tabs, runList, dialogs } = this.#scene;
    const { running, phase } = session.state;
    if (tabs.current !== 'Activity') return tabs.show('Activity');
    if (runList.exists) {
      dialogs.closeAll();
      runList.setOpen(false);
      return this.#connections.send({ type: 'runs.open' });
    }
    const isBusy = running || phase !== 'idle' || session.log.hasRunningCall;
    if (isBusy) this.#connections.send({ type: 'run.interrupt' });
    else session.view.toEnd();
  }

  openRun(): void {
    const { runList } = this.#scene;
    if (!runList.marked) return;
    runList.setOpen(true);
    this.#connections.send({ type: 'runs.open', id: runList.marked.id });
  }

  togglePause(): void {
    const { session, runList } = this.#scene;
    if (runList.isShown) {
      const resume = runList.addressed.every(({ phase }) => phase === 'paused');
      return this.#sendToRuns(
        { type: resume ? 'run.unpause' : 'run.pause' },
        resume ? 'Resuming' : 'Pausing',
      );
    }
    const resume = session.facts.pausing || session.state.phase === 'paused';
    session.update({ pausing: !resume && session.state.running });
    this.#connections.send({ type: resume ? 'run.unpause' : 'run.pause' });
  }

  search(query = ''): void {
    const { session, tabs, dialogs, runList } = this.#scene;
    if (runList.isShown) return this.tell(OPEN_A_RUN);
    tabs.show('Activity');
    dialogs.openSearch(session.view, query);
  }

  searchHistory(): void {
    const { composer, dialogs } = this.#scene;
    const options = composer.history.texts.map((text) => ({
      value: text,
      label: text.slice(0, 500),
    }));
    dialogs.openMenu('History', { options }, (text) => text && composer.restore(text));
  }

  /** Returns the last queued message to the input, and says whether there was one. */
  takeBack(): boolean {
    return this.#withdrawLast((text) => this.#scene.composer.restore(text));
  }

  /** An interrupt leaves the queue standing. Its last message, sent anew, takes the others along. */
  sendQueued(): boolean {
    const isAtRest = !this.#scene.session.state.running;
    return isAtRest && this.#withdrawLast((text) => this.submit({ type: 'message.send', text }));
  }

  editExternally(): void {
    const { editor } = this.#scene.composer;
    this.#connections.terminal
      .lend(() => runEditor(editor.text))
      .then(
        (text) => editor.setText(text),
        (error: Error) => this.tell(error.message),
      );
  }

  copy(text: string): void {
    if (!text) return this.tell('Nothing to copy');
    this.#connections.terminal.copy(text);
    const amount = plural([...text].length, 'character');
    this.tell(`Copied ${amount}. If your terminal ignored that, try /mouse.`);
  }

  #withdrawLast(then: (text: string) => void): boolean {
    const last = this.#scene.session.facts.queued.findLast(({ source }) => source === 'direct');
    if (!last) return false;
    this.#withdrawing.set(last.id, then);
    this.#connections.send({ type: 'message.withdraw', id: last.id });
    return true;
  }

  #sendToRuns(command: AgentCommand, verb: string): void {
    const { addressed, marked } = this.#scene.runList;
    if (addressed.length === 0) return this.tell('No run is under way');
    this.tell(`${verb} ${marked?.name ?? plural(addressed.length, 'run')}`);
    this.#connections.send({ type: 'runs.send', ids: addressed.map(({ id }) => id), command });
  }
}
