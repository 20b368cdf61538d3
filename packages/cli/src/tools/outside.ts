import * as z from 'zod';
import { Workspace } from '../workspace/workspace.js';
import { runShell } from './bash.js';
import { defineTool } from './define.js';
import { contained } from './index.js';
import type { Tool } from './tool.js';

export const OUTSIDE = 'bash_outside';

/** Runs one command on the host. Nothing that it starts outlives it: the leave was for one. */
export function outsideTool(workspace: Workspace, isOffered: () => boolean): Tool {
  const tool = defineTool({
    name: OUTSIDE,
    description: 'Ask the user to run one command outside the sandbox, if it was refused inside.',
    schema: z.object({ command: z.string().min(1) }),
    access: 'execute',
    async run({ command }, context) {
      const onHost = new Workspace(workspace);
      return runShell(onHost, command, context).finally(() => onHost.endProcesses());
    },
  });
  return { ...contained(tool, workspace), isOffered };
}
