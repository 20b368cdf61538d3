import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { UsageError } from '../base/errors.js';

export const userConfigFile = (env: NodeJS.ProcessEnv) =>
  join(xdg(env.XDG_CONFIG_HOME, '.config'), 'longhaul', 'config.toml');

export const stateDir = (env: NodeJS.ProcessEnv) =>
  join(xdg(env.XDG_STATE_HOME, '.local/state'), 'longhaul');

/** The XDG specification has relative paths ignored. */
function xdg(value: string | undefined, fallback: string): string {
  return value && isAbsolute(value) ? value : join(homedir(), fallback);
}

export function workingFolder(path = '.'): string {
  if (!existsSync(path) || !statSync(path).isDirectory()) {
    throw new UsageError(`Cannot work in ${path}: it is not a folder.`);
  }
  return realpathSync(path);
}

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

/** The nearest `.longhaul.toml` in the project. */
export function projectConfigFile(cwd: string): string | undefined {
  return projectFolders(cwd)
    .map((folder) => join(folder, '.longhaul.toml'))
    .findLast((file) => existsSync(file));
}
