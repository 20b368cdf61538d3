import type { EventBus } from '@longhaul/core';
import { nameOf, rename } from '../../session/name.js';
import type { StoredSession } from '../../session/store.js';
import { watchFolder } from '../../session/watch-folder.js';
import { branchOf, gitFolderOf } from '../../workspace/branch.js';
import type { Menus } from './menus.js';

/** Keeps a session's name and branch on the screen. Neither is in its log. */
export class Labels {
  readonly #unwatch?: () => void;
  #branch?: string;

  /** `untitled` is shown while the session has no name. */
  constructor(
    private readonly bus: EventBus,
    private readonly session: StoredSession,
    private readonly cwd: string,
    private readonly untitled?: string,
  ) {
    const folder = gitFolderOf(cwd);
    if (folder)
      this.#unwatch = watchFolder(folder, () => branchOf(cwd) !== this.#branch && this.#show());
    this.#show();
  }

  async rename(menus: Menus, given?: string): Promise<void> {
    const menu = { options: [], freeText: 'A few words', typed: nameOf(this.session) };
    const name = given ?? (await menus.ask('What should this session be called?', menu));
    if (!name) return;
    rename(this.session, name);
    this.#show();
  }

  close(): void {
    this.#unwatch?.();
  }

  #show(): void {
    this.#branch = branchOf(this.cwd);
    const name = nameOf(this.session) ?? this.untitled;
    this.bus.publish({ type: 'session.updated', name, branch: this.#branch });
  }
}
