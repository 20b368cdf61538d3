import type { AgentCommand, AgentEvent, Menu } from '@longhaul/core';
import type { Frame, Size } from '../terminal/canvas.js';
import type { Dialog } from './dialog.js';
import { MenuDialog } from './menu-dialog.js';
import { PermissionDialog } from './permission-dialog.js';
import type { Request } from './request-rows.js';

/** How long a question is on the screen before it takes keys: about a person's reaction time. */
const SETTLE_MS = 300;
/** How long someone who is writing a message must have stopped. */
const TYPING_MS = 1000;

/** The open questions. One is shown at a time, and it takes no key that was meant for another. */
export class DialogQueue {
  readonly #requests = new Map<string, Dialog>();
  readonly #send: (command: AgentCommand) => void;
  readonly #onReady: () => void;
  #menu: Dialog | undefined;
  #shown: Dialog | undefined;
  #settling: NodeJS.Timeout | undefined;
  #typedAt = -Infinity;

  constructor(send: (command: AgentCommand) => void, onReady: () => void) {
    this.#send = send;
    this.#onReady = onReady;
  }

  /** A menu comes first: the user asked for it, and is typing into it. */
  get current(): Dialog | undefined {
    const [request] = this.#requests.values();
    return this.#menu ?? request;
  }

  get isReady(): boolean {
    const { current } = this;
    return !current?.guarded || (current === this.#shown && !this.#settling);
  }

  get userIsTyping(): boolean {
    return performance.now() - this.#typedAt < TYPING_MS;
  }

  apply(event: AgentEvent): void {
    switch (event.type) {
      case 'permission.requested':
        return this.#ask(event);
      case 'permission.answered':
        return void this.#requests.delete(event.id);
      case 'phase.changed':
        return event.phase === 'idle' ? this.#requests.clear() : undefined;
      case 'run.completed':
        return this.#requests.clear();
      case 'session.created':
        this.#menu = undefined;
        return this.#requests.clear();
      case 'notice.raised':
        return event.menu && this.#askWithMenu(event.message, event.menu);
    }
  }

  openMenu(message: string, menu: Omit<Menu, 'id'>, answer: (value?: string) => void): void {
    this.#menu = new MenuDialog(message, menu, (value) => {
      this.#menu = undefined;
      answer(value);
    });
  }

  /** Says that a key was no answer, so the next one probably is not either. */
  noteOtherKey(drafting: boolean): void {
    this.#typedAt = drafting ? performance.now() : -Infinity;
    if (this.current) this.#settle();
  }

  frame(size: Size): Frame | undefined {
    const { current } = this;
    if (current !== this.#shown && current?.guarded) this.#settle();
    const frame = current?.frame(size, this.isReady);
    this.#shown = current;
    return frame;
  }

  dispose(): void {
    clearTimeout(this.#settling);
  }

  #ask(request: Request): void {
    const { id } = request;
    const dialog = new PermissionDialog(request, (choice, message) => {
      this.#requests.delete(id);
      this.#send({ type: 'permission.answer', id, choice, ...(message && { message }) });
    });
    this.#requests.set(id, dialog);
  }

  #askWithMenu(message: string, { id, ...menu }: Menu): void {
    this.openMenu(message, menu, (value) =>
      this.#send({ type: 'menu.answer', id, ...(value !== undefined && { value }) }),
    );
  }

  #settle(): void {
    clearTimeout(this.#settling);
    const finish = () => {
      if (this.#settling !== timer) return;
      this.#settling = undefined;
      this.#onReady();
    };
    // After a busy spell, timers run before input is read: let the waiting keys be turned away.
    const timer = setTimeout(() => setImmediate(finish), this.userIsTyping ? TYPING_MS : SETTLE_MS);
    this.#settling = timer;
  }
}
