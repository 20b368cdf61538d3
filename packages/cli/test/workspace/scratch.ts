import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterTest, scratchDir } from '@longhaul/testkit';
import { builtinTools } from '../../src/tools/index.js';
import type { ToolContext } from '../../src/tools/tool.js';
import { Toolbox } from '../../src/tools/toolbox.js';
import { Workspace, type WorkspaceOptions } from '../../src/workspace/workspace.js';

export const KEY = 'sk-test-0123456789abcdef';

/** A project with no git, in a folder whose name has a space, an accent and a quote. */
export function scratch(
  files: Record<string, string | Buffer> = {},
  overrides: Partial<WorkspaceOptions> = {},
) {
  const root = scratchDir();
  const cwd = join(root, "Zoë's project");
  const at = (path: string) => join(cwd, path);
  const write = (path: string, content: string | Buffer) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content);
  };
  mkdirSync(cwd);
  for (const [path, content] of Object.entries(files)) write(path, content);

  const options = {
    cwd,
    dataDir: join(root, 'session'),
    env: { PATH: process.env.PATH },
    redact: (text: string) => text.replaceAll(KEY, '[redacted]'),
    mayRead: () => true,
    outputLimit: () => 4000,
    ...overrides,
  };
  const workspace = new Workspace(options);
  const tools = builtinTools(workspace);
  const tool = (name: string) => {
    const found = tools.find(({ definition }) => definition.function.name === name);
    if (!found) throw new Error(`No tool ${name}`);
    return found;
  };
  const toolbox = new Toolbox(tools);
  const resolve = (name: string, args: unknown) =>
    toolbox.resolve({ name, arguments: JSON.stringify(args) ?? '' });
  afterTest(() => workspace.endProcesses());
  return {
    root,
    cwd,
    options,
    workspace,
    tools,
    tool,
    at,
    write,
    read: (path: string) => readFileSync(at(path), 'utf8'),
    resolve,
    /** As the agent makes a call: by what it means. */
    async call(name: string, given: unknown, context: Partial<ToolContext> = {}) {
      const { tool, args, mistake } = resolve(name, given);
      return tool ? tool.run(args, { signal: new AbortController().signal, ...context }) : mistake;
    },
  };
}

/** The file that a shortened output names. */
export function savedPath(output: string): string {
  return /is in (.+)\]$/m.exec(output)?.[1] ?? '';
}
