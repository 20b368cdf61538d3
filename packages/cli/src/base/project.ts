import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The folders from the repository's root down to `cwd`; outside a repository, `cwd` alone. */
export function projectFolders(cwd: string): [root: string, ...below: string[]] {
  const below: string[] = [];
  for (let folder = cwd; ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return [folder, ...below];
    if (folder === dirname(folder)) return [cwd];
    below.unshift(folder);
  }
}

export const projectRoot = (cwd: string) => projectFolders(cwd)[0];

export const isRepository = (cwd: string) => existsSync(join(projectRoot(cwd), '.git'));
