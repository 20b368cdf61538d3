import type { RunReport } from '@longhaul/core';
import { relative, resolve } from 'node:path';
import type { Feature, FinishedCall } from '../../agent/feature.js';
import type { Session } from '../../session/session.js';
import { mayChangeFiles } from '../../tools/tool.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Checkpoints } from '../checkpoints/checkpoints.js';
import { madeBySession } from '../checkpoints/store/history.js';
import type { Write } from '../checkpoints/store/restore.js';
import { coverage } from '../checkpoints/store/scanner.js';
import { nameList } from '../checkpoints/wording.js';
import { hasStashSince } from '../commits/stash.js';
import { ProtectedFiles } from './protected-files.js';

const ADVICE = 'Change other files, or call report_blocked';

interface Options {
  session: Session;
  workspace: Workspace;
  checkpoints: Checkpoints;
  /** Absolute paths that Longhaul itself writes. */
  except: string[];
}

/** `--protect`: the file tools refuse these files, and what a command does to them is taken back. */
export class Protection implements Feature {
  readonly #files: ProtectedFiles;
  /** Begun with each run, and awaited before anything can change. */
  #copied?: Promise<void>;
  /** When the files were last seen to be as they should. */
  #soundAt = Date.now();
  readonly #putBack = new Set<string>();

  constructor(
    private readonly globs: string[],
    private readonly options: Options,
  ) {
    const files = (this.#files = new ProtectedFiles(globs, options.workspace, options.except));
    options.workspace.protections.push((path) =>
      files.matches(relative(files.root, path))
        ? `the user has protected it. ${ADVICE}`
        : undefined,
    );
  }

  prompt(): string {
    return `These files are protected, so do not change, remove or add to them: ${this.globs.join(', ')}`;
  }

  async beforeRound(): Promise<undefined> {
    // A failure is thrown to whoever waits for the copies.
    (this.#copied ??= this.#copy()).catch(() => {});
  }

  async beforeCall(): Promise<void> {
    await this.#copied;
  }

  async afterCall({ tool }: FinishedCall): Promise<string | undefined> {
    if (!mayChangeFiles(tool)) return undefined;
    const changed = this.#files.changed();
    // A stash that has taken the user's changes to them could not be popped if they were put back.
    if (changed.length > 0 && hasStashSince(this.#files.root, this.#soundAt)) return undefined;
    this.#soundAt = Date.now();
    return this.#restore(changed);
  }

  /** It comes before the check. A new file can weaken that too, as a `conftest.py` does. */
  async onStop(): Promise<undefined> {
    await this.#copied;
    const content = await this.#restore([...this.#files.changed(), ...(await this.#added())]);
    if (content) this.options.session.record({ type: 'history.note', content });
  }

  /** Names the files that changed while the check ran. What it only added is its own litter. */
  async afterCheck(): Promise<string[]> {
    const changed = this.#files.changed();
    await this.#restore(changed);
    await this.#write(await this.#added());
    return changed.map(({ path }) => path);
  }

  async report(): Promise<Partial<RunReport>> {
    if (!this.#copied) return {};
    await this.onStop().finally(() => (this.#copied = undefined));
    this.#files.release();
    const putBack = [...this.#putBack].sort();
    this.#putBack.clear();
    return { putBack };
  }

  async #copy(): Promise<void> {
    const unmatched = await this.#files.copy(async () => {
      const { checkpoints } = this.options;
      await checkpoints.take();
      const reader = await checkpoints.read();
      const { history, root } = reader;
      const lastHands = new Map(
        history.flatMap(({ by, changes }) =>
          changes.map(({ path }) => [resolve(root, path), by] as const),
        ),
      );
      return (name) => {
        const path = resolve(this.#files.root, name);
        // The checkpoints know nothing of an ignored file.
        return lastHands.has(path)
          ? lastHands.get(path) === 'user'
          : reader.hasChangedSinceWriter(path);
      };
    });
    for (const glob of unmatched) {
      this.options.session.notice('warning', `No file matches --protect ${glob}.`);
    }
  }

  /** What would remove the new files. One that the user added, or that was ignored before, stays. */
  async #added(): Promise<Write[]> {
    const unknown = await this.#files.unknown();
    if (unknown.length === 0) return [];
    const { checkpoints } = this.options;
    const { id } = await checkpoints.take();
    const reader = await checkpoints.read();
    const isSeen = coverage(reader.history[0]?.tree ? reader.scanAt(id) : undefined);
    const made = madeBySession(reader.history);
    return unknown.flatMap((path) => {
      const name = relative(reader.root, resolve(this.#files.root, path));
      return made.has(name) || !isSeen(name) || name.startsWith('../')
        ? { path, version: null }
        : [];
    });
  }

  /** Gives what the model is to be told. */
  async #restore(writes: Write[]): Promise<string | undefined> {
    if (writes.length === 0) return undefined;
    const { session } = this.options;
    await this.#write(writes);
    const files = writes.map(({ path }) => path).sort();
    for (const file of files) this.#putBack.add(file);
    session.record({ type: 'files.protected', step: session.state.step, files });
    return `Protected files were changed, removed or added, and are now as they were: ${nameList(files)}. ${ADVICE}.`;
  }

  async #write(writes: Write[]): Promise<void> {
    if (writes.length === 0) return;
    const { checkpoints } = this.options;
    // What is overwritten may be the user's own edit, and can be had again from this checkpoint.
    await checkpoints.take();
    await checkpoints.beforeChange();
    this.#files.write(writes);
  }
}
