import * as z from 'zod';
import { replace } from '../workspace/editing/replace.js';
import { openTarget, planChange } from '../workspace/file-change.js';
import { suggestionFor } from '../workspace/lookalike.js';
import type { Workspace } from '../workspace/workspace.js';
import { defineChange, LINE_ENDS_KEPT, orUnchanged } from './change.js';
import { filePath, fileText } from './define.js';
import { assertNoHiddenKey, assertNotEchoed, assertNotElided } from './lost-text.js';
import type { Tool } from './tool.js';

const editSchema = z.strictObject({
  old_text: z.string().min(1, 'is empty; to create a file, use write_file'),
  new_text: fileText,
  replace_all: z.boolean().optional(),
});

export function editFileTool(workspace: Workspace): Tool {
  return defineChange(workspace, {
    name: 'edit_file',
    description:
      'Replace exact text in a file. Edits apply in order, all or none. ' +
      'old_text must occur once unless replace_all is set.',
    schema: z.object({
      path: filePath,
      edits: z.array(editSchema, 'expected a list of { old_text, new_text }').min(1),
    }),
    files: ({ path }) => [path],
    async plan({ path, edits }) {
      const target = await openTarget(workspace, path);
      const { name, old } = target;
      if (!old) {
        const advice = suggestionFor(target.path) ?? 'use write_file';
        throw new Error(`Cannot edit ${name}: no such file; ${advice}.`);
      }
      const { text, notes } = await orUnchanged(name, () => applyEdits(workspace, old.text, edits));
      const meansLineEnds =
        text === old.text && edits.some((it) => (it.old_text + it.new_text).includes('\r'));
      if (meansLineEnds) notes.push(LINE_ENDS_KEPT);
      return { changes: [await planChange(target, text)], notes };
    },
  });
}

async function applyEdits(
  workspace: Workspace,
  original: string,
  edits: z.infer<typeof editSchema>[],
) {
  let text = original;
  const notes = [];
  for (const [index, { old_text, new_text, replace_all }] of edits.entries()) {
    const which = edits.length > 1 ? `edit ${index + 1} of ${edits.length}` : '';
    const result = await replace(text, old_text, new_text, replace_all);
    if (!result.ok) assertNoHiddenKey(workspace, old_text, text);
    if (!result.ok) throw new Error(`${which && `in ${which}, `}${result.problem}`);
    assertNotEchoed(workspace, result.inserted, text);
    if (result.note) notes.push(`${which && `In ${which}, `}old_text ${result.note}.`);
    text = result.text;
  }
  assertNotElided(original, text);
  return { text, notes };
}
