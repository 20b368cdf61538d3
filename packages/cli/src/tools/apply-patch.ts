import { lstatSync } from 'node:fs';
import * as z from 'zod';
import { messageOf } from '../base/errors.js';
import { applyHunks } from '../workspace/editing/hunks.js';
import { parsePatch, pathsInPatch, type FilePatch } from '../workspace/editing/patch.js';
import { openTarget, planChange, type Purpose, type Target } from '../workspace/file-change.js';
import { suggestionFor } from '../workspace/lookalike.js';
import { withLinesOf } from '../workspace/text-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { defineChange, type Plan } from './change.js';
import { fileText } from './define.js';
import { assertNotEchoed, assertNotElided, assertNotStale } from './lost-text.js';
import type { Tool } from './tool.js';
import { checkWrite } from './write-file.js';

/** A file as the patch has left it so far. With no text, it does not exist. */
interface Draft {
  target: Target;
  text: string | undefined;
  /** The file whose encoding and mode it has: itself, or the one that was moved here. */
  like: Target['old'];
}

export function applyPatchTool(workspace: Workspace): Tool {
  return defineChange(workspace, {
    name: 'apply_patch',
    description:
      'Change several files, all or none. Between "*** Begin Patch" and "*** End Patch", give each ' +
      'as "*** Add File: PATH" (or Delete, or Update). Hunks begin with @@, lines with space, - or +.',
    schema: z.object({ input: fileText }),
    files: ({ input }) => pathsInPatch(input),
    plan: ({ input }) =>
      new PatchPlanner(workspace).plan(input).catch((error: unknown) => {
        throw new Error(`No file was changed. ${messageOf(error)}`, { cause: error });
      }),
  });
}

/** Works a patch out in memory, where each of its parts sees what the earlier ones did. */
class PatchPlanner {
  readonly #drafts = new Map<string, Draft>();

  constructor(private readonly workspace: Workspace) {}

  async plan(patch: string): Promise<Plan> {
    const notes = [];
    for (const file of parsePatch(patch)) {
      const moveTo = 'moveTo' in file && file.moveTo;
      const purpose = file.action === 'Delete' ? 'delete' : moveTo ? 'move' : 'write';
      const draft = await this.#open(file.path, purpose);
      const destination = moveTo ? await this.#open(moveTo, 'write') : draft;
      try {
        const note = this.#apply(file, draft, destination);
        if (note) notes.push(`${draft.target.name}: ${note}`);
      } catch (error) {
        throw new Error(`${draft.target.name}: ${messageOf(error)}`, { cause: error });
      }
    }
    const drafts = [...this.#drafts.values()];
    const changes = drafts.map(({ target, text, like }) => planChange(target, text, like));
    return { changes: await Promise.all(changes), notes };
  }

  async #open(path: string, purpose: Purpose): Promise<Draft> {
    const target = await openTarget(this.workspace, path, purpose);
    const fresh = { target, text: target.old?.text, like: target.old };
    const draft = this.#drafts.get(target.path) ?? fresh;
    this.#drafts.set(target.path, draft);
    return draft;
  }

  /** May return a note for the model. */
  #apply(file: FilePatch, draft: Draft, destination: Draft): string | undefined {
    const { workspace } = this;
    const { target, text } = draft;
    if (file.action === 'Add') {
      const replaced = text === undefined ? { ...target, old: undefined } : target;
      draft.text = withLinesOf(text ?? '', file.content);
      return checkWrite(workspace, replaced, file.content);
    }
    if (text === undefined) {
      throw new Error(`no such file; ${suggestionFor(target.path) ?? 'use "*** Add File:"'}.`);
    }
    if (file.action === 'Delete' || destination !== draft) {
      // The draft is of the file behind the link, which is not what would be meant.
      const link = lstatSync(workspace.resolve(file.path), { throwIfNoEntry: false });
      if (link?.isSymbolicLink()) throw new Error('it is a symbolic link; use bash (rm, mv).');
      draft.text = undefined;
    }
    if (file.action === 'Delete') return void assertNotStale(workspace, target);

    if (destination !== draft && destination.text !== undefined) {
      const { name } = destination.target;
      throw new Error(`${name} exists. To replace it, delete it earlier in the patch.`);
    }
    const added = file.hunks.flatMap(({ lines }) => lines.filter(({ sign }) => sign === '+'));
    assertNotEchoed(workspace, added.map((line) => line.text).join('\n'), text);
    const result = applyHunks(text, file.hunks);
    assertNotElided(text, result.text);
    destination.text = result.text;
    destination.like = draft.like;
    return result.notes.join(' ');
  }
}
