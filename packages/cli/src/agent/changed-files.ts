import { changedFiles } from '../workspace/snapshot.js';
import type { Workspace } from '../workspace/workspace.js';

/** The files that a run changed, whichever tool or command did it. */
export class ChangedFiles {
  readonly #workspace: Workspace;
  #originals?: Map<string, string>;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Call it before a tool runs. Waiting until then keeps the look at the disk out of start-up. */
  async noteOriginals(): Promise<void> {
    this.#originals ??= await this.#workspace.snapshot();
  }

  async list(): Promise<string[]> {
    return this.#originals ? changedFiles(this.#originals, await this.#workspace.snapshot()) : [];
  }
}
