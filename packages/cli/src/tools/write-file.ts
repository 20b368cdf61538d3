import * as z from 'zod';
import { planChange } from '../workspace/file-change.js';
import { splitLines, withLineEndsOf } from '../workspace/text-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { filePath } from './arguments.js';
import { defineChange } from './change.js';
import type { Tool } from './tool.js';

export function writeFileTool(workspace: Workspace): Tool {
  return defineChange({
    name: 'write_file',
    description: 'Create a file and its folders, or replace all of its content.',
    schema: z.object({ path: filePath, content: z.string() }),
    files: ({ path }) => [path],
    plan: ({ path, content }) =>
      planChange(workspace, path, (old = '') => {
        if (!wouldLoseKey(old, content, workspace)) return withLineEndsOf(old, content);
        const name = workspace.nameOf(path);
        throw new Error(`${name} holds a key that is hidden from you. Keep it by using edit_file.`);
      }),
  });
}

/** The model reads a stand-in for a key, and may copy that back in the key's place. */
function wouldLoseKey(old: string, content: string, { redact }: Workspace): boolean {
  if (redact(old) === old) return false;
  return splitLines(old).some(
    (line) => redact(line) !== line && content.includes(redact(line).trim()),
  );
}
