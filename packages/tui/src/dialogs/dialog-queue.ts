import type { AgentCommand, AgentEvent, Menu, ReactiveState } from '@longhaul/core';
import type { Composer } from '../input/composer.js';
import type { LogView } from '../log/log-view.js';
import type { Dialog } from './dialog.js';
import { MenuDialog } from './menu-dialog.js';
import { PermissionDialog, type PermissionStates } from './permission-dialog.js';
import type { Request } from './request-rows.js';
import { SearchDialog } from './search-dialog.js';

export interface Question {
  /** That of a permission request. Any other question is one that the user asked for. */
  requestId?: string;
  open(close: () => void): Dialog;
}

interface QueueStates extends PermissionStates {
  questions: ReactiveState<readonly Question[]>;
}

/** The open questions, of which one is shown at a time. */
export class DialogQueue {
  /** The dialog for the first question. */
  current: Dialog | undefined;
  readonly #states: QueueStates;
  readonly #composer: Composer;
  readonly #send: (command: AgentCommand) => void;

  constructor(states: QueueStates, composer: Composer, send: (command: AgentCommand) => void) {
    this.#states = states;
    this.#composer = composer;
    this.#send = send;
    states.questions.subscribe(({ oldValue: [before], newValue: [first] }) => {
      if (first === before) return;
      this.current?.dispose?.();
      this.current = first?.open(() => this.#close((question) => question === first));
    });
  }

  /** True while the agent waits for an answer. */
  get hasRequest(): boolean {
    return this.#states.questions.get().some(isRequest);
  }

  apply(event: AgentEvent): void {
    switch (event.type) {
      case 'permission.requested':
        return this.#ask(event);
      case 'permission.answered':
        return this.#close(({ requestId }) => requestId === event.id);
      case 'phase.changed':
        return event.phase === 'idle' ? this.#close(isRequest) : undefined;
      case 'run.completed':
        return this.#close(isRequest);
      case 'session.created':
        return this.closeAll();
      case 'notice.raised':
        return event.menu && this.#askWithMenu(event.message, event.menu);
    }
  }

  openMenu(message: string, menu: Omit<Menu, 'id'>, answer: (value?: string) => void): void {
    this.#openFirst(
      (close) =>
        new MenuDialog(message, menu, this.#states, (value) => {
          close();
          answer(value);
        }),
    );
  }

  openSearch(view: LogView, query: string): void {
    this.#openFirst((close) => new SearchDialog(view, query, this.#states, close));
  }

  closeAll(): void {
    this.#close(() => true);
  }

  /** What the user asked for comes before the agent's questions, and replaces any other such. */
  #openFirst(open: Question['open']): void {
    this.#states.questions.update((waiting) => [{ open }, ...waiting.filter(isRequest)]);
  }

  #close(isOver: (question: Question) => boolean): void {
    this.#states.questions.update((waiting) => waiting.filter((question) => !isOver(question)));
  }

  #ask(request: Request): void {
    const { id } = request;
    const open = (close: () => void) =>
      new PermissionDialog(request, this.#composer, this.#states, (decision) => {
        close();
        this.#send({ type: 'permission.answer', id, ...decision });
      });
    this.#states.questions.update((waiting) => [...waiting, { requestId: id, open }]);
  }

  #askWithMenu(message: string, { id, ...menu }: Menu): void {
    this.openMenu(message, menu, (value) =>
      this.#send({ type: 'menu.answer', id, ...(value !== undefined && { value }) }),
    );
  }
}

const isRequest = ({ requestId }: Question): boolean => requestId !== undefined;
