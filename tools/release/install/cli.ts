import { scratchDir } from '@longhaul/testkit';
import { join } from 'node:path';
import { packageNamed } from '../packages.js';
import { run, USER_ENV } from '../run.js';
import { tryAgent } from './agent.js';
import { tryCommand } from './command.js';
import { gitUrl, NPM_INSTALL, projectWith } from './consumer.js';
import { STRICT } from './libraries.js';

const LOCAL_BIN = 'node_modules/.bin/longhaul';

export async function checkCliTarball(): Promise<void> {
  const folder = await projectWith(packageNamed('cli').tarball);
  await tryCommand(join(folder, LOCAL_BIN));
  await tryAgent(folder, STRICT.compilerOptions);
}

export async function checkGitDependency(): Promise<void> {
  await tryCommand(join(await projectWith(await gitUrl()), LOCAL_BIN));
}

export async function checkGitGlobal(): Promise<void> {
  await tryCommand(await installGlobally(await gitUrl(), USER_ENV));
}

export async function checkCliOn(env: NodeJS.ProcessEnv): Promise<void> {
  await tryCommand(await installGlobally(packageNamed('cli').tarball, env), env.PATH);
}

/** Gives the path of the command. */
async function installGlobally(spec: string, env: NodeJS.ProcessEnv): Promise<string> {
  const prefix = scratchDir();
  await run([...NPM_INSTALL, '--global', `--prefix=${prefix}`, spec], scratchDir(), env);
  return join(prefix, 'bin/longhaul');
}
