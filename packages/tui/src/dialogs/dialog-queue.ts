import type { AgentCommand, AgentEvent, Menu, ReactiveState } from '@longhaul/core';
import type { Frame, Size } from '../text/line.js';
import type { Dialog, DialogStates } from './dialog.js';
import { MenuDialog, type MenuQuestion } from './menu-dialog.js';
import { PermissionDialog } from './permission-dialog.js';
import type { Request } from './request-rows.js';

/** How long a question is on the screen before it takes keys: about a person's reaction time. */
const SETTLE_MS = 300;
/** How long someone who is writing a message must have stopped. */
const TYPING_MS = 1000;

export type Question = Request | MenuQuestion;

interface QueueStates extends DialogStates {
  questions: ReactiveState<readonly Question[]>;
  dialogIsReady: ReactiveState<boolean>;
}

/** The open questions. One is shown at a time, and it takes no key that was meant for another. */
export class DialogQueue {
  /** The dialog for the first question. */
  current: Dialog | undefined;
  readonly #states: QueueStates;
  readonly #send: (command: AgentCommand) => void;
  #drawn: Dialog | undefined;
  #settling: NodeJS.Timeout | undefined;
  #typedAt = -Infinity;

  constructor(states: QueueStates, send: (command: AgentCommand) => void) {
    this.#states = states;
    this.#send = send;
    states.questions.subscribe(({ oldValue: [before], newValue: [first] }) => {
      if (first !== before) this.#show(first);
    });
  }

  get isReady(): boolean {
    return !this.current?.guarded || this.#states.dialogIsReady.get();
  }

  get userIsTyping(): boolean {
    return performance.now() - this.#typedAt < TYPING_MS;
  }

  apply(event: AgentEvent): void {
    switch (event.type) {
      case 'permission.requested':
        return this.#states.questions.update((open) => [...open, event]);
      case 'permission.answered':
        return this.#close((question) => question.type !== 'menu' && question.id === event.id);
      case 'phase.changed':
        return this.#close(({ type }) => type !== 'menu' && event.phase === 'idle');
      case 'run.completed':
        return this.#close(({ type }) => type !== 'menu');
      case 'session.created':
        return this.#close(() => true);
      case 'notice.raised':
        return event.menu && this.#askWithMenu(event.message, event.menu);
    }
  }

  /** A menu comes first, and replaces any other: the user asked for it. */
  openMenu(message: string, menu: Omit<Menu, 'id'>, onAnswer: (value?: string) => void): void {
    this.#states.questions.update((open) => [
      { type: 'menu', message, menu, onAnswer },
      ...open.filter(({ type }) => type !== 'menu'),
    ]);
  }

  /** Says that a key was no answer, so the next one probably is not either. */
  noteOtherKey(drafting: boolean): void {
    this.#typedAt = drafting ? performance.now() : -Infinity;
    if (this.current) this.#settle();
  }

  frame(size: Size): Frame | undefined {
    const { current } = this;
    if (current !== this.#drawn && current?.guarded) this.#settle();
    this.#drawn = current;
    return current?.frame(size, this.isReady);
  }

  dispose(): void {
    clearTimeout(this.#settling);
    this.#settling = undefined;
  }

  #show(question: Question | undefined): void {
    this.dispose();
    this.#states.dialogIsReady.set(false);
    this.current = question && this.#dialogFor(question);
  }

  #dialogFor(question: Question): Dialog {
    const close = () => this.#close((other) => other === question);
    if (question.type === 'menu') {
      return new MenuDialog(question, this.#states, (value) => {
        close();
        question.onAnswer(value);
      });
    }
    return new PermissionDialog(question, this.#states, (choice, message) => {
      close();
      this.#send({
        type: 'permission.answer',
        id: question.id,
        choice,
        ...(message && { message }),
      });
    });
  }

  #close(isOver: (question: Question) => boolean): void {
    this.#states.questions.update((open) => open.filter((question) => !isOver(question)));
  }

  #askWithMenu(message: string, { id, ...menu }: Menu): void {
    this.openMenu(message, menu, (value) =>
      this.#send({ type: 'menu.answer', id, ...(value !== undefined && { value }) }),
    );
  }

  #settle(): void {
    clearTimeout(this.#settling);
    this.#states.dialogIsReady.set(false);
    const finish = () => this.#settling === timer && this.#states.dialogIsReady.set(true);
    // After a busy spell, timers run before input is read: let the waiting keys be turned away.
    const timer = setTimeout(() => setImmediate(finish), this.userIsTyping ? TYPING_MS : SETTLE_MS);
    this.#settling = timer;
  }
}
