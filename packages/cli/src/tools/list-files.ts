import type { Dirent } from 'node:fs';
import { readdir, readlink, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { plural } from '../base/format.js';
import { attempt } from '../workspace/file-errors.js';
import type { Workspace } from '../workspace/workspace.js';
import { defineTool, plainText } from './define.js';
import { Page } from './page.js';
import type { Tool } from './tool.js';

export function listFilesTool(workspace: Workspace): Tool {
  return defineTool({
    name: 'list_files',
    description: 'List what is directly in a folder.',
    schema: z.object({ path: plainText.optional() }),
    access: 'read',
    async run({ path = '.' }) {
      const folder = workspace.resolve(path);
      const entries = await attempt(`list ${workspace.nameOf(path)}`, async () => {
        await workspace.locate(path, 'read');
        if ((await stat(folder)).isFile()) throw new Error('it is a file; use read_file');
        return readdir(folder, { withFileTypes: true });
      });
      if (entries.length === 0) return { output: '(empty folder)', summary: 'empty folder' };

      const page = new Page(workspace.outputLimit());
      for (const entry of entries.sort(foldersFirst)) {
        if (!page.add(await label(folder, entry))) break;
      }
      const rest = entries.length - page.length;
      return {
        output: page.text(rest > 0 && `${rest} more. Use glob to narrow them down.`),
        summary: plural(entries.length, 'item'),
      };
    },
  });
}

function foldersFirst(a: Dirent, b: Dirent): number {
  return Number(b.isDirectory()) - Number(a.isDirectory()) || (a.name < b.name ? -1 : 1);
}

async function label(folder: string, entry: Dirent): Promise<string> {
  if (entry.isDirectory()) return `${entry.name}/`;
  if (!entry.isSymbolicLink()) return entry.name;
  return `${entry.name} -> ${await readlink(join(folder, entry.name)).catch(() => '?')}`;
}
