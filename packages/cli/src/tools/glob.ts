import * as z from 'zod';
import { plural } from '../base/format.js';
import { walkFiles } from '../workspace/ripgrep.js';
import type { Workspace } from '../workspace/workspace.js';
import { plainText, searchPath } from './arguments.js';
import { defineTool } from './define.js';
import { Page } from './page.js';
import { globFilter, IGNORED_HINT, noteOn, searchRoot } from './search.js';
import type { Tool } from './tool.js';

const MAX_FILES = 500;
const NOTHING = `No files match. Folders never do: use list_files, or FOLDER/**. ${IGNORED_HINT}`;

export function globTool(workspace: Workspace): Tool {
  return defineTool({
    name: 'glob',
    description: 'Find files by name, such as *.ts or src/**/*.{js,css}. Honours .gitignore.',
    schema: z.object({ pattern: plainText.min(1), path: searchPath }),
    access: 'read',
    async run({ pattern, path = '.' }, { signal }) {
      const { root } = await searchRoot(workspace, path);
      const isWanted = await globFilter(workspace, root, pattern);
      const page = new Page(workspace.outputLimit());
      const end = await walkFiles(
        workspace,
        { root, signal },
        (file) => !isWanted(file) || (page.length < MAX_FILES && page.add(workspace.nameOf(file))),
      );
      return {
        output: page.text(noteOn(end)) || NOTHING,
        summary: plural(page.length, 'file') + (end === 'enough' ? ' and more' : ''),
      };
    },
  });
}
