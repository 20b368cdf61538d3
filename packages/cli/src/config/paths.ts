import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { UsageError } from '../base/errors.js';
import { projectFolders } from '../base/project.js';

export const userConfigFile = (env: NodeJS.ProcessEnv) =>
  join(xdg(env, env.XDG_CONFIG_HOME, '.config'), 'longhaul', 'config.toml');

export const userInstructionsFile = (env: NodeJS.ProcessEnv) =>
  join(dirname(userConfigFile(env)), 'AGENTS.md');

export const stateDir = (env: NodeJS.ProcessEnv) =>
  join(xdg(env, env.XDG_STATE_HOME, '.local/state'), 'longhaul');

export const dataDir = (env: NodeJS.ProcessEnv) =>
  join(xdg(env, env.XDG_DATA_HOME, '.local/share'), 'longhaul');

/** The XDG specification has relative paths ignored. */
function xdg({ HOME }: NodeJS.ProcessEnv, value: string | undefined, fallback: string): string {
  return value && isAbsolute(value) ? value : join(HOME || homedir(), fallback);
}

export function workingFolder(path = '.'): string {
  if (!existsSync(path) || !statSync(path).isDirectory()) {
    throw new UsageError(`Cannot work in ${path}: it is not a folder.`);
  }
  return realpathSync(path);
}

/** The nearest `.longhaul.toml` in the project. */
export function projectConfigFile(cwd: string): string | undefined {
  return projectFolders(cwd)
    .map((folder) => join(folder, '.longhaul.toml'))
    .findLast((file) => existsSync(file));
}
