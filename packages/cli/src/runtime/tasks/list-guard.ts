import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Ending } from '../../agent/ending.js';
import type { Feature, FinishedCall } from '../../agent/feature.js';
import { parseJson } from '../../base/json.js';
import type { Checkpoints } from '../../features/checkpoints/checkpoints.js';
import type { Session } from '../../session/session.js';
import { mayChangeFiles, type Tool } from '../../tools/tool.js';
import type { Workspace } from '../../workspace/workspace.js';
import { findItem, type Item, type ItemName } from './checklist.js';
import type { TaskFile } from './task-file.js';

const HANDS_OFF = 'Longhaul ticks a box when its task is done';

/** The list as it was before a command, with its bytes in base64. */
interface Snapshot {
  boxes: (ItemName & Pick<Item, 'isTicked'>)[];
  bytes: string;
}

interface Options {
  session: Session;
  workspace: Workspace;
  checkpoints: Checkpoints;
}

const titlesOf = (items: Item[]) => items.map(({ title }) => title);
const snapshotFile = ({ stored }: Session) => join(stored.dir, 'task-list.json');

/** There is one from the start of a command until the list is mended, and so after a kill. */
function snapshotOf(session: Session): Snapshot | undefined {
  const file = snapshotFile(session);
  return existsSync(file) ? (parseJson(readFileSync(file, 'utf8')) as Snapshot) : undefined;
}

/** The list as it was before a command during which the session was killed. */
export function listBeforeKill(session: Session): Buffer | undefined {
  const snapshot = snapshotOf(session);
  return snapshot && Buffer.from(snapshot.bytes, 'base64');
}

/**
 * Keeps the agent and the check from changing the task list. A box that a command ticks would lose
 * its task, and one that it clears would repeat it. Other edits may be the user's, and stand.
 */
export class ListGuard implements Feature {
  #before?: Snapshot;
  #wasKilled: boolean;
  /** A stash has taken the list's changes, and could not be popped if they were put back. */
  #isStashed = false;

  constructor(
    private readonly file: TaskFile,
    private readonly options: Options,
  ) {
    this.#before = snapshotOf(options.session);
    this.#wasKilled = this.#before !== undefined;
    options.workspace.protections.push((path) =>
      [file.path, file.copy].includes(path) ? `it is the task list. ${HANDS_OFF}` : undefined,
    );
  }

  async beforeRound(): Promise<undefined> {
    if (!this.#wasKilled) return;
    this.#wasKilled = false;
    const { file } = this;
    const reader = await this.options.checkpoints.read();
    if (!file.isGone && reader.hasChangedSinceWriter(file.path)) this.#forget();
    await this.#mend();
  }

  async beforeCall(tool: Tool): Promise<void> {
    if (mayChangeFiles(tool)) this.#remember();
  }

  async afterCall({ args }: Partial<FinishedCall> = {}): Promise<string | undefined> {
    if (!this.#before) return undefined;
    this.#isStashed ||= /\bgit\b.*\bstash\b/.test(JSON.stringify(args ?? ''));
    if (this.#isStashed && !this.#isAs(this.#before)) return undefined;
    const what = await this.#mend();
    return what && `${what}, and that has been undone. ${HANDS_OFF}.`;
  }

  async around<T>(command: () => Promise<T>): Promise<T> {
    this.#remember();
    return command().finally(() => this.afterCall());
  }

  async onEnding(ending: Ending): Promise<Ending> {
    await this.#mend();
    return ending;
  }

  /** A call that was interrupted has had no `afterCall`. */
  async report(): Promise<object> {
    if (!this.#wasKilled) await this.#mend();
    return {};
  }

  #remember(): void {
    if (this.#before) return;
    const { items } = this.file.read();
    const boxes = items.map(({ title, occurrence, isTicked }) => ({ title, occurrence, isTicked }));
    this.#before = { boxes, bytes: this.file.bytes.toString('base64') };
    writeFileSync(snapshotFile(this.options.session), JSON.stringify(this.#before));
  }

  #forget(): void {
    [this.#before, this.#isStashed] = [undefined, false];
    rmSync(snapshotFile(this.options.session), { force: true });
  }

  #isAs({ boxes }: Snapshot): boolean {
    const { items } = this.file.read();
    return !this.file.isGone && boxes.every((it) => findItem(items, it)?.isTicked === it.isTicked);
  }

  /** Gives what had happened, if anything had. */
  async #mend(): Promise<string | undefined> {
    const { file } = this;
    const before = this.#before;
    if (!before) return undefined;

    let what: string | undefined;
    if (file.isGone) what = 'The task list was removed';
    else if (await this.#wasReset(before.boxes)) what = 'The task list lost its uncommitted tasks';
    if (what) await file.restore(Buffer.from(before.bytes, 'base64'));

    const { items } = file.read();
    for (const box of before.boxes) {
      if (findItem(items, box)?.isTicked !== !box.isTicked) continue;
      await file.setBox(box, box.isTicked);
      what ??= 'Boxes of the task list changed';
    }
    this.#forget();
    if (what)
      this.options.session.notice('warning', `${what} during a command. That has been undone.`);
    return what;
  }

  /** Whether items are gone and just git's own are left, as after `git checkout .` or `git stash`. */
  async #wasReset(before: ItemName[]): Promise<boolean> {
    const { items } = this.file.read();
    if (before.every((item) => findItem(items, item))) return false;
    const committed = await this.file.itemsInGit(':', this.options.workspace.env);
    return committed !== undefined && isDeepStrictEqual(titlesOf(committed), titlesOf(items));
  }
}
