import type { EventBus, Menu } from '@longhaul/core';
import { randomUUID } from 'node:crypto';
import { messageOf } from '../../base/errors.js';

/** Questions to the person at the dashboard. They are no part of a session, so none is logged. */
export class Menus {
  #open?: { id: string; settle: (value: string | undefined) => void };

  constructor(private readonly bus: EventBus) {}

  /** Resolves to the value picked or typed, or to undefined if the menu was dismissed. */
  ask(message: string, menu: Omit<Menu, 'id'>): Promise<string | undefined> {
    this.dismiss();
    return new Promise((settle) => {
      const id = randomUUID();
      this.#open = { id, settle };
      this.bus.publish({ type: 'notice.raised', level: 'info', message, menu: { id, ...menu } });
    });
  }

  /** Asks before something that cannot be taken back. Enter alone is a no. */
  async confirm(message: string, labels: { no: string; yes: string }): Promise<boolean> {
    const options = (['no', 'yes'] as const).map((value) => ({ value, label: labels[value] }));
    return (await this.ask(message, { options })) === 'yes';
  }

  answer(id: string, value: string | undefined): void {
    if (this.#open?.id === id) this.#open.settle(value?.trim() || undefined);
  }

  dismiss(): void {
    this.#open?.settle(undefined);
  }

  tell(level: 'info' | 'warning', message: string): void {
    this.bus.publish({ type: 'notice.raised', level, message });
  }

  showMarkdown(message: string): void {
    this.bus.publish({ type: 'notice.raised', level: 'info', message, format: 'markdown' });
  }

  readonly fail = (error: unknown): void =>
    this.bus.publish({ type: 'error.occurred', message: messageOf(error) });
}
