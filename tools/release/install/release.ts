import { listen } from '@longhaul/testkit';
import assert from 'node:assert/strict';
import { stripVTControlCharacters } from 'node:util';
import { PACKAGES, ROOT } from '../packages.js';
import { devTool, run } from '../run.js';

/** A dry run of `nx release` versions and publishes every package, against an empty registry. */
export async function checkRelease(): Promise<void> {
  const writes: string[] = [];
  const registry = await listen(({ method, url }, response) => {
    if (method !== 'GET') writes.push(`${method} ${url}`);
    response.writeHead(404, { 'content-type': 'application/json' }).end('{}');
  });
  const dryRun = async (...args: string[]) =>
    stripVTControlCharacters(
      await run([devTool('nx'), 'release', ...args, '--dry-run', '--first-release'], ROOT),
    );
  try {
    const versioned = await dryRun('99.0.0', '--skip-publish');
    const published = await dryRun('publish', `--registry=${registry.origin}`);
    for (const { name, manifest } of PACKAGES) {
      assert.match(versioned, new RegExp(`99.0.0 written to manifest: packages/${name}/`));
      assert.match(published, new RegExp(`${manifest.name}@\\S+\\s+=== Tarball Contents`));
    }
    assert.equal(
      published.split(`Would publish to ${registry.origin}`).length - 1,
      PACKAGES.length,
    );
    // The command's version is part of its bundle, so a build must follow the new version.
    assert.match(published, /@longhaul\/cli:build/);
    assert.doesNotMatch(versioned + published, /testkit[ @]/);
    assert.deepEqual(writes, []);
  } finally {
    await registry.close();
  }
}
