import { basename, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { RunUserCommand } from '../../agent/user-command.js';
import type { Feature } from '../../agent/feature.js';
import { projectRoot } from '../../base/project.js';
import type { Session } from '../../session/session.js';
import { mayChangeFiles, type Tool } from '../../tools/tool.js';
import { hostGit, withoutRepository } from '../../workspace/git.js';
import type { Workspace } from '../../workspace/workspace.js';
import { findItem, type Item } from './checklist.js';
import { parse, type TaskFile } from './task-file.js';

const HANDS_OFF = 'Longhaul ticks a box when its task is done';

const titlesOf = (items: Item[]) => items.map(({ title }) => title);

/**
 * Keeps the agent and the check from changing the task list. A box that a command ticks would lose
 * its task, and one that it clears would repeat it. Other edits may be the user's, and stand.
 */
export class ListGuard implements Feature {
  /** The list as it was before the command that is running. */
  #before?: { items: Item[]; bytes: Buffer };

  constructor(
    private readonly file: TaskFile,
    private readonly session: Session,
    private readonly workspace: Workspace,
  ) {
    workspace.protections.push((path) =>
      [file.path, file.copy].includes(path) ? `it is the task list. ${HANDS_OFF}` : undefined,
    );
  }

  async beforeCall(tool: Tool): Promise<void> {
    if (mayChangeFiles(tool)) this.#remember();
  }

  async afterCall(): Promise<string | undefined> {
    const what = await this.#undo();
    if (!what) return undefined;
    this.session.notice('warning', `${what} during a command. That has been undone.`);
    return `${what}, and that has been undone. ${HANDS_OFF}.`;
  }

  around(runCommand: RunUserCommand): RunUserCommand {
    return (...args) => {
      this.#remember();
      return runCommand(...args).finally(() => this.afterCall());
    };
  }

  #remember(): void {
    this.#before = { items: this.file.read().items, bytes: this.file.bytes };
  }

  /** Gives what had happened, if anything had. */
  async #undo(): Promise<string | undefined> {
    const { file } = this;
    const before = this.#before;
    this.#before = undefined;
    if (!before) return undefined;

    let what: string | undefined;
    if (file.isGone) what = 'The task list was removed';
    else if (await this.#wasReset(before.items)) what = 'The task list lost its uncommitted tasks';
    if (what) await file.restore(before.bytes);

    const { items } = file.read();
    for (const item of before.items) {
      if (findItem(items, item)?.isTicked !== !item.isTicked) continue;
      await file.setBox(item, item.isTicked);
      what ??= 'Boxes of the task list changed';
    }
    return what;
  }

  /** Whether items are gone and just git's own are left, as after `git checkout .` or `git stash`. */
  async #wasReset(before: Item[]): Promise<boolean> {
    const { items } = this.file.read();
    if (before.every((item) => findItem(items, item))) return false;
    const cwd = dirname(this.file.path);
    const { exitCode, stdout } = await hostGit(
      projectRoot(cwd),
      ['cat-file', 'blob', `:./${basename(this.file.path)}`],
      { cwd, env: withoutRepository(this.workspace.env) },
    );
    return exitCode === 0 && isDeepStrictEqual(titlesOf(parse(stdout).items), titlesOf(items));
  }
}
