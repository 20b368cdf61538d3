import { statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Workspace } from '../../workspace/workspace.js';

const MOST = 20_000;

/** The project's files or, given the start of a path, the files and folders that it could be. */
export async function listPaths(workspace: Workspace, prefix?: string): Promise<string[]> {
  if (prefix === undefined) return workspace.listFiles(MOST);
  const folder = prefix.slice(0, prefix.lastIndexOf('/') + 1);
  const start = prefix.slice(folder.length);
  const place = workspace.resolve(folder || '.');
  const entries = await readdir(place, { withFileTypes: true }).catch(() => []);
  return entries
    .filter(({ name }) => name.startsWith(start) && (start !== '' || !name.startsWith('.')))
    .slice(0, MOST)
    .map((entry) => {
      const isFolder = entry.isSymbolicLink()
        ? leadsToFolder(join(place, entry.name))
        : entry.isDirectory();
      return `${folder}${entry.name}${isFolder ? '/' : ''}`;
    });
}

function leadsToFolder(link: string): boolean {
  try {
    return statSync(link).isDirectory();
  } catch {
    return false;
  }
}
