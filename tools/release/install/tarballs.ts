import { scratchDir } from '@longhaul/testkit';
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageNamed, PACKAGES, readManifest, ROOT, type Package } from '../packages.js';
import { devTool, run } from '../run.js';

const REQUIRED = ['package.json', 'README.md', 'LICENSE'];
const NOTICES = 'dist/THIRD-PARTY-NOTICES.txt';
const CODE = /^dist\/.*\.(c?js|css|d\.c?ts|cache)$/;

/** Each tarball passes publint and attw, and holds what is needed and no more. */
export async function checkTarballs(): Promise<void> {
  // The root package is the same command, for those who install by a git URL.
  assert.deepEqual(readManifest(ROOT).dependencies, packageNamed('cli').manifest.dependencies);
  for (const each of PACKAGES) {
    await checkContents(each);
    await run([devTool('publint'), 'run', each.tarball, '--strict'], ROOT);
    await run([devTool('attw'), each.tarball, '--profile=esm-only', '--no-definitely-typed'], ROOT);
  }
}

async function checkContents({ name, tarball }: Package): Promise<void> {
  const folder = scratchDir();
  await run(['tar', '-xzf', tarball], folder);
  const files = (await run(['tar', '-tzf', tarball], folder)).match(/(?<=^package\/).+/gm) ?? [];
  assert.deepEqual(
    { [name]: files.filter((file) => !CODE.test(file)).sort() },
    { [name]: [...REQUIRED, ...(name === 'cli' ? [NOTICES] : [])].sort() },
  );
  const readme = readFileSync(join(folder, 'package/README.md'), 'utf8');
  assert.doesNotMatch(
    readme,
    /\]\((?!#|https:)/,
    `The README of ${name} links to a file that it lacks`,
  );
  for (const file of files) {
    const text = readFileSync(join(folder, 'package', file), 'utf8');
    assert(!text.includes(`${ROOT}/packages`), `${file} of ${name} names the checkout's path`);
  }
}
