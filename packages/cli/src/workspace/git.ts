import { delimiter, isAbsolute } from 'node:path';
import { capture, type Capture, type Captured } from './capture.js';
import { Host } from './host.js';

/** The exit code of a git that is not installed. */
export const GIT_NOT_FOUND = 127;

const NO_PROGRAMS = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];

const host = new Host();

/** Without the variables by which a git hook, from which Longhaul may be run, names its repository. */
export function withoutRepository(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, GIT_COMMON_DIR, ...rest } = env;
  return rest;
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
  // `npx` puts the project's own programs on the path, and the agent can write those.
  const isOutside = (folder: string) =>
    isAbsolute(folder) && !`${folder}/`.startsWith(`${project}/`);
  const PATH = env.PATH?.split(delimiter).filter(isOutside).join(delimiter);
  const argv = ['git', ...NO_PROGRAMS, ...args];
  return capture(host, { ...options, argv, env: { ...env, PATH: PATH || undefined } });
}
