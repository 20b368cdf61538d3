import { scratchDir } from '@longhaul/testkit';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { readManifest, ROOT } from '../packages.js';
import { run } from '../run.js';

export const NPM_INSTALL = [
  'npm',
  'install',
  '--no-audit',
  '--no-fund',
  '--prefer-offline',
] as const;

/** An empty project outside the checkout, with just these packages installed. */
export async function projectWith(...specs: string[]): Promise<string> {
  const folder = scratchDir({ 'package.json': '{ "private": true, "type": "module" }' });
  await run([...NPM_INSTALL, ...specs], folder);
  return folder;
}

/** A library at the version that the checkout is tested with. */
export function asTested(name: string): string {
  return `${name}@${readManifest(join(ROOT, 'node_modules', name)).version}`;
}

/** The URL of a new repository that holds the checkout as it is now, committed or not. */
export async function gitUrl(): Promise<string> {
  const folder = scratchDir();
  const author = ['-c', 'user.name=check', '-c', 'user.email=check@example.invalid'];
  await run(['git', 'init', '--quiet'], folder);
  await run(['git', `--git-dir=${folder}/.git`, `--work-tree=${ROOT}`, 'add', '--all'], ROOT);
  await run(['git', ...author, 'commit', '--no-gpg-sign', '--no-verify', '-m', 'Check'], folder);
  return `git+${pathToFileURL(folder).href}`;
}
