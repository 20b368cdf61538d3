import { delimiter, isAbsolute } from 'node:path';
import { capture, type Capture, type Captured } from './capture.js';
import { Host } from './host.js';

/** The exit code of a git that is not installed. */
export const GIT_NOT_FOUND = 127;

const NO_PROGRAMS = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];

const host = new Host();
// No agent closes it, and the watchdog would be left to hunt for processes that have ended.
process.once('exit', () => void host.endProcesses());

/** Without the variables by which a git hook, from which Longhaul may be run, names its repository. */
export function withoutRepository(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, GIT_COMMON_DIR, ...rest } = env;
  return rest;
}

/** `npx` puts the project's own programs on the path, and the agent can write those. */
export function withoutProjectPrograms(env: NodeJS.ProcessEnv, project: string): NodeJS.ProcessEnv {
  const isOutside = (folder: string) =>
    isAbsolute(folder) && !`${folder}/`.startsWith(`${project}/`);
  return {
    ...env,
    PATH: env.PATH?.split(delimiter).filter(isOutside).join(delimiter) || undefined,
  };
}

/**
 * Runs git outside any sandbox, with no hook and no monitor. A command that could start a filter
 * belongs in the workspace's environment instead, unless it is given none to start.
 */
export function hostGit(
  project: string,
  args: string[],
  { env, ...options }: Omit<Capture, 'argv'>,
): Promise<Captured> {
  const argv = ['git', ...NO_PROGRAMS, ...args];
  return capture(host, { ...options, argv, env: withoutProjectPrograms(env, project) });
}

/** For questions that start none of the project's programs. Without an answer, it is empty. */
export async function askGit(
  root: string,
  env: NodeJS.ProcessEnv,
  args: string[],
): Promise<string> {
  const { stdout } = await hostGit(root, args, { cwd: root, env: withoutRepository(env) });
  return String(stdout).trim();
}

/** The names of the filters that git is set up to run. */
export async function filtersOf(git: (args: string[]) => Promise<Captured>): Promise<string[]> {
  const { stdout } = await git(['config', '-z', '--name-only', '--get-regexp', '^filter\\.']);
  return [...new Set(String(stdout).match(/(?<=filter\.)[^\0]*(?=\.\w+\0)/g))];
}

/** The options that keep git from running them. */
export function withoutFilters(names: string[]): string[] {
  const odd = names.find((name) => /[=\ufffd]/.test(name));
  if (odd) throw new Error(`The git filter "${odd}" cannot be switched off. Rename it.`);
  const settings = ['clean=', 'smudge=', 'process=', 'required=false'];
  return names.flatMap((name) => settings.flatMap((it) => ['-c', `filter.${name}.${it}`]));
}
