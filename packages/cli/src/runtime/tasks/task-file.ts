import {
  accessSync,
  constants,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname } from 'node:path';
import { UsageError } from '../../base/errors.js';
import { projectRoot } from '../../base/project.js';
import { fileAt } from '../../features/checkpoints/store/versions.js';
import { followLinks, writeAtomically } from '../../workspace/atomic-write.js';
import { assertRegular, causeOf } from '../../workspace/file-errors.js';
import { askGit, hostGit, withoutRepository } from '../../workspace/git.js';
import { bytesOf, textFileOf } from '../../workspace/text-file.js';
import {
  findItem,
  parseChecklist,
  withBox,
  type Checklist,
  type Item,
  type ItemName,
} from './checklist.js';

const FORM = `A task is an item with an empty box:

  - [ ] Add a --verbose flag
    What is nested under it goes with it.
  - [ ] Describe it in the README`;

export const parse = (bytes: Buffer) => parseChecklist(textFileOf(bytes).text);

/** A link could lead to what a sandbox hides, so only a plain file counts. */
const readPlain = (path: string) => (fileAt(path)?.isFile() ? readFileSync(path) : undefined);

/** The file's bytes with one box ticked or cleared, in whatever encoding it has. */
export function bytesWithBox(bytes: Buffer, item: ItemName, isTicked: boolean): Buffer {
  const file = textFileOf(bytes);
  return bytesOf(withBox(file.text, item, isTicked), file);
}

/** Gives the real path of a usable checklist. A list that is being resumed may have no task left. */
export function checkTaskFile(path: string, { mayBeDone }: { mayBeDone: boolean }): string {
  let items;
  try {
    assertRegular(statSync(path));
    accessSync(path, constants.W_OK);
    ({ items } = parse(readFileSync(path)));
  } catch (error) {
    throw new UsageError(`Cannot use the task list ${path}: ${causeOf(error)}.`);
  }
  if (mayBeDone || items.some(({ isTicked }) => !isTicked)) return realpathSync(path);
  throw new UsageError(`${path} has no task${items.length > 0 ? ' left' : ''}. ${FORM}`);
}

/**
 * The file that the user named, which is where tasks are read from. A worktree may have a `copy` of
 * it, and a box is ticked there if it can be, so that the user's checkout stays as it is.
 */
export class TaskFile {
  #bytes: Buffer;
  /** Ticked in a commit that the user has too. Their ticks in the copy are inherited, and say nothing. */
  #inherited: Item[] = [];

  constructor(
    readonly path: string,
    readonly copy: string,
    bytes: Buffer = readFileSync(path),
  ) {
    this.#bytes = bytes;
  }

  /** After this, a task that the user has unticked is to be done, though the copy has it ticked. */
  async discountInherited(branch: string, env: NodeJS.ProcessEnv): Promise<void> {
    const base = await askGit(projectRoot(dirname(this.path)), env, ['merge-base', 'HEAD', branch]);
    // A squash leaves the two with no later commit in common.
    const lists = await Promise.all(['HEAD', base || 'HEAD'].map((it) => this.itemsInGit(it, env)));
    this.#inherited = lists.flatMap((items = []) => items.filter(({ isTicked }) => isTicked));
  }

  /** The list in a commit of the user's repository or, given '', in its index. */
  async itemsInGit(commit: string, env: NodeJS.ProcessEnv): Promise<Item[] | undefined> {
    const cwd = dirname(this.path);
    const args = ['cat-file', 'blob', `${commit}:./${basename(this.path)}`];
    const options = { cwd, env: withoutRepository(env) };
    const { exitCode, stdout } = await hostGit(projectRoot(cwd), args, options);
    return exitCode === 0 ? parse(stdout).items : undefined;
  }

  /** As it was last read. */
  get bytes(): Buffer {
    return this.#bytes;
  }

  get isGone(): boolean {
    return !fileAt(this.path)?.isFile();
  }

  read(): Checklist {
    const list = parse((this.#bytes = readPlain(this.path) ?? this.#bytes));
    const copied = this.#itemsOfCopy();
    for (const item of list.items) item.isTicked ||= findItem(copied, item)?.isTicked ?? false;
    return list;
  }

  async setBox(item: ItemName, isTicked: boolean): Promise<void> {
    const path = findItem(this.#itemsOfCopy(), item) ? this.copy : this.path;
    // A tick that is not written would have its task done again, without end.
    if (path === this.path && this.isGone) await this.restore(this.#bytes);
    const bytes = readPlain(path);
    const changed = bytes && bytesWithBox(bytes, item, isTicked);
    if (changed && !changed.equals(bytes)) await writeAtomically(path, changed);
  }

  async restore(bytes: Buffer): Promise<void> {
    const folder = dirname(this.path);
    if ((await followLinks(folder)) !== folder) throw new Error(`${folder} has become a link.`);
    mkdirSync(folder, { recursive: true });
    if (this.isGone) rmSync(this.path, { force: true });
    await writeAtomically(this.path, bytes);
  }

  #itemsOfCopy() {
    const bytes = this.copy === this.path ? undefined : readPlain(this.copy);
    return bytes ? parse(bytes).items.filter((item) => !findItem(this.#inherited, item)) : [];
  }
}
