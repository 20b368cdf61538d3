import type { Workspace } from '../workspace/workspace.js';
import { bashTool } from './bash.js';
import { editFileTool } from './edit-file.js';
import { listFilesTool } from './list-files.js';
import { readFileTool } from './read-file.js';
import { globTool, grepTool } from './search.js';
import type { Tool } from './tool.js';
import { writeFileTool } from './write-file.js';

const BUILTIN = [
  readFileTool,
  writeFileTool,
  editFileTool,
  listFilesTool,
  globTool,
  grepTool,
  bashTool,
];

export function builtinTools(workspace: Workspace): Tool[] {
  return BUILTIN.map((create) => contained(create(workspace), workspace));
}

/** Whatever a tool gives back is free of keys and within the output limit. */
export function contained(tool: Tool, workspace: Workspace): Tool {
  const { redact } = workspace;
  const { preview } = tool;
  return {
    ...tool,
    async run(args, context) {
      const { output, summary, diff, ...rest } = await tool.run(args, context);
      const outcome = { ...rest, output: await workspace.fit(output), summary: redact(summary) };
      return diff ? { ...outcome, diff: redact(diff) } : outcome;
    },
    ...(preview && { preview: (args) => preview(args).then((diff) => diff && redact(diff)) }),
  };
}
