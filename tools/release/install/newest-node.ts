import { scratchDir } from '@longhaul/testkit';
import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { run, USER_ENV } from '../run.js';

let installed: Promise<NodeJS.ProcessEnv> | undefined;

async function install(): Promise<NodeJS.ProcessEnv> {
  const prefix = join(scratchDir(), 'node');
  await run(['micromamba', 'create', '-y', '-p', prefix, '-c', 'conda-forge', 'nodejs'], '/');
  return { ...USER_ENV, PATH: [join(prefix, 'bin'), USER_ENV.PATH].join(delimiter) };
}

/** A check that is given a user's environment with the newest Node from conda-forge. */
export const onNewestNode =
  (check: (env: NodeJS.ProcessEnv) => Promise<string> | Promise<void>) =>
  async (): Promise<string> => {
    if (spawnSync('micromamba', ['--version']).error) return 'not run, as there is no micromamba';
    const env = await (installed ??= install());
    const remark = await check(env);
    const version = (await run(['node', '--version'], '/', env)).trim();
    return [`Node ${version}`, remark].filter(Boolean).join(', ');
  };
