import * as z from 'zod';
import { planChange } from '../workspace/file-change.js';
import { withLineEndsOf } from '../workspace/text-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { filePath } from './arguments.js';
import { defineChange } from './change.js';
import type { Tool } from './tool.js';

export function writeFileTool(workspace: Workspace): Tool {
  return defineChange({
    name: 'write_file',
    description: 'Create a file and its folders, or replace all of its content.',
    schema: z.object({ path: filePath, content: z.string() }),
    plan: ({ path, content }) =>
      planChange(workspace, path, (old) => withLineEndsOf(old ?? '', content)),
  });
}
