import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Ending } from '../../agent/ending.js';
import type { Feature } from '../../agent/feature.js';
import { parseJson } from '../../base/json.js';
import type { Checkpoints } from '../../features/checkpoints/checkpoints.js';
import { hasStashSince } from '../../features/commits/stash.js';
import type { Session } from '../../session/session.js';
import type { StoredSession } from '../../session/store.js';
import { mayChangeFiles, type Tool } from '../../tools/tool.js';
import type { Workspace } from '../../workspace/workspace.js';
import { findItem, type Item, type ItemName } from './checklist.js';
import { parse, type TaskFile } from './task-file.js';

const HANDS_OFF = 'Longhaul ticks a box when its task is done';

/** The list as it was before a command, with its bytes in base64. */
interface Snapshot {
  path: string;
  boxes: (ItemName & Pick<Item, 'isTicked'>)[];
  bytes: string;
}

interface Options {
  session: Session;
  workspace: Workspace;
  checkpoints: Checkpoints;
}

const titlesOf = (items: Item[]) => items.map(({ title }) => title);
const snapshotFile = ({ dir }: StoredSession) => join(dir, 'task-list.json');

/** There is one from the start of a command until the list is mended, and so after a kill. */
function snapshotOf(session: StoredSession): Snapshot | undefined {
  const file = snapshotFile(session);
  return existsSync(file) ? (parseJson(readFileSync(file, 'utf8')) as Snapshot) : undefined;
}

/** The list's bytes, if a command removed it and the session was killed before it was put back. */
export function removedList(path: string, session?: StoredSession): Buffer | undefined {
  const snapshot = session && !existsSync(path) ? snapshotOf(session) : undefined;
  return snapshot?.path === path ? Buffer.from(snapshot.bytes, 'base64') : undefined;
}

/**
 * Keeps the agent and the check from changing the task list. A box that a command ticks would lose
 * its task, and one that it clears would repeat it. Other edits may be the user's, and stand.
 */
export class ListGuard implements Feature {
  #before?: Snapshot;
  #wasKilled: boolean;
  #rememberedAt = 0;

  constructor(
    private readonly file: TaskFile,
    private readonly options: Options,
  ) {
    this.#before = snapshotOf(options.session.stored);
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

  async afterCall(): Promise<string | undefined> {
    if (!this.#before) return undefined;
    if (this.#isAs(this.#before)) return void this.#forget();
    // A stash that has taken the list's changes could not be popped if they were put back.
    if (hasStashSince(this.options.workspace.cwd, this.#rememberedAt)) return undefined;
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
    this.#rememberedAt = Date.now();
    const { items } = this.file.read();
    const boxes = items.map(({ title, occurrence, isTicked }) => ({ title, occurrence, isTicked }));
    this.#before = { path: this.file.path, boxes, bytes: this.file.bytes.toString('base64') };
    writeFileSync(snapshotFile(this.options.session.stored), JSON.stringify(this.#before));
  }

  #forget(): void {
    this.#before = undefined;
    rmSync(snapshotFile(this.options.session.stored), { force: true });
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

    const bytes = Buffer.from(before.bytes, 'base64');
    let what = this.#isInReach ? await this.#loss(before.boxes) : undefined;
    if (what) await file.restore(bytes);

    const { items } = file.read();
    const [old, now] = [parse(bytes).items, parse(file.bytes).items];
    for (const box of before.boxes) {
      if (!this.#isInReach && findItem(old, box)?.isTicked !== findItem(now, box)?.isTicked)
        continue;
      if (findItem(items, box)?.isTicked !== !box.isTicked) continue;
      await file.setBox(box, box.isTicked);
      what ??= 'Boxes of the task list changed';
    }
    this.#forget();
    if (what)
      this.options.session.notice('warning', `${what} during a command. That has been undone.`);
    return what;
  }

  /** Otherwise all that happens to the user's file is their own doing, and only the copy is guarded. */
  get #isInReach(): boolean {
    const { path, copy } = this.file;
    const hasCopy = path !== copy && existsSync(copy);
    return !hasCopy && !this.options.workspace.environment.isOutOfReach(path);
  }

  async #loss(before: ItemName[]): Promise<string | undefined> {
    if (this.file.isGone) return 'The task list was removed';
    return (await this.#wasReset(before)) ? 'The task list lost its uncommitted tasks' : undefined;
  }

  /** Whether items are gone and just git's own are left, as after `git checkout .` or `git stash`. */
  async #wasReset(before: ItemName[]): Promise<boolean> {
    const { items } = this.file.read();
    if (before.every((item) => findItem(items, item))) return false;
    const committed = await this.file.itemsInGit('', this.options.workspace.env);
    return committed !== undefined && isDeepStrictEqual(titlesOf(committed), titlesOf(items));
  }
}
