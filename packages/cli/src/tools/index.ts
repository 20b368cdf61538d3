import { isFields } from '../base/json.js';
import { respell } from '../workspace/lookalike.js';
import type { Workspace } from '../workspace/workspace.js';
import { applyPatchTool } from './apply-patch.js';
import { bashTool } from './bash.js';
import { editFileTool } from './edit-file.js';
import { listFilesTool } from './list-files.js';
import { processTool } from './process.js';
import { readFileTool } from './read-file.js';
import { globTool, grepTool } from './search.js';
import type { Tool } from './tool.js';
import { writeFileTool } from './write-file.js';

/** `knowsPatches` says whether the model was trained on `apply_patch`. Any model may call it. */
export function builtinTools(workspace: Workspace, knowsPatches = () => false): Tool[] {
  return [
    readFileTool(workspace),
    writeFileTool(workspace),
    editFileTool(workspace),
    { ...applyPatchTool(workspace), isOffered: knowsPatches },
    listFilesTool(workspace),
    globTool(workspace),
    grepTool(workspace),
    bashTool(workspace),
    processTool(workspace),
  ].map((tool) => contained(tool, workspace));
}

/** Whatever a tool gives back is well formed, free of keys, within the limit, and noted as seen. */
export function contained(tool: Tool, workspace: Workspace): Tool {
  const redact = (text: string) => workspace.redact(text).toWellFormed();
  const { preview } = tool;
  return {
    ...tool,
    mend: (args) => withRespelledPath(args, workspace),
    async run(args, context) {
      const { output, summary, diff, ...rest } = await tool.run(args, context);
      const outcome = {
        ...rest,
        output: await workspace.fit(output.toWellFormed()),
        summary: redact(summary),
      };
      const source = tool.definition.function.name === 'read_file' ? 'page' : 'result';
      workspace.seen.noteText(outcome.output, source);
      return diff ? { ...outcome, diff: redact(diff) } : outcome;
    },
    ...(preview && { preview: (args) => preview(args).then((diff) => diff && redact(diff)) }),
  };
}

function withRespelledPath(args: unknown, workspace: Workspace): unknown {
  if (!isFields(args) || typeof args.path !== 'string') return args;
  const given = workspace.resolve(args.path);
  const found = respell(given);
  return found === given ? args : { ...args, path: workspace.nameOf(found) };
}
