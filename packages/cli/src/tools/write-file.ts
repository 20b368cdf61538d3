import * as z from 'zod';
import { openTarget, planChange, type Target } from '../workspace/file-change.js';
import { withLinesOf } from '../workspace/text-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { defineChange, LINE_ENDS_KEPT, orUnchanged } from './change.js';
import { filePath, fileText } from './define.js';
import { assertNotEchoed, assertNotElided, checkOverwrite } from './lost-text.js';
import type { Tool } from './tool.js';

export function writeFileTool(workspace: Workspace): Tool {
  return defineChange(workspace, {
    name: 'write_file',
    description: 'Create a file and its folders, or replace all of its content.',
    schema: z.object({ path: filePath, content: fileText }),
    files: ({ path }) => [path],
    async plan({ path, content }) {
      const target = await openTarget(workspace, path);
      const note = await orUnchanged(target.name, () => checkWrite(workspace, target, content));
      const change = await planChange(target, withLinesOf(target.old?.text ?? '', content));
      const { next } = change;
      const onApplied = () => next && workspace.seen.noteWritten(target.path, next.bytes);
      const meansLineEnds =
        change.kind === 'none' && content.replace(/^\ufeff/, '') !== target.old?.text;
      return { changes: [change], notes: [meansLineEnds ? LINE_ENDS_KEPT : note], onApplied };
    },
  });
}

/** Throws if the content, as the file's whole text, would lose any. May return a note. */
export function checkWrite(workspace: Workspace, target: Target, content: string) {
  assertNotEchoed(workspace, content, target.old?.text);
  assertNotElided(target.old?.text ?? '', content);
  return checkOverwrite(workspace, target, content);
}
