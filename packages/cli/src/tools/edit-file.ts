import * as z from 'zod';
import { planChange } from '../workspace/file-change.js';
import { replaceExact } from '../workspace/replace.js';
import type { Workspace } from '../workspace/workspace.js';
import { filePath, flag, parseIfJson } from './arguments.js';
import { defineChange } from './change.js';
import type { Tool } from './tool.js';

const editSchema = z.strictObject({
  old_text: z.string().min(1),
  new_text: z.string(),
  replace_all: flag,
});

const editsSchema = z.preprocess(
  parseIfJson,
  z.array(editSchema, 'expected a list of { old_text, new_text }').min(1),
);

export function editFileTool(workspace: Workspace): Tool {
  return defineChange({
    name: 'edit_file',
    description:
      'Replace exact text in a file. Edits apply in order, all or none. ' +
      'old_text has no line numbers, and must occur once unless replace_all is set.',
    schema: z.object({ path: filePath, edits: editsSchema }),
    files: ({ path }) => [path],
    plan: ({ path, edits }) =>
      planChange(workspace, path, (text) => applyEdits(workspace.nameOf(path), text, edits)),
  });
}

function applyEdits(
  name: string,
  original: string | undefined,
  edits: z.infer<typeof editsSchema>,
) {
  if (original === undefined) throw new Error(`Cannot edit ${name}: no such file; use write_file.`);
  return edits.reduce((text, edit, index) => {
    const result = replaceExact(text, edit.old_text, edit.new_text, edit.replace_all);
    if (result.ok) return result.text;
    const which = edits.length > 1 ? `in edit ${index + 1} of ${edits.length}, ` : '';
    throw new Error(`${name} is unchanged: ${which}${result.problem}`);
  }, original);
}
