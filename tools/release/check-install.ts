// `npm run check:install [NAME…]`: packs, and then tries each way in as a user would, in empty
// folders outside the checkout. With names, it runs only those checks.
import { checkCliOn, checkCliTarball, checkGitDependency, checkGitGlobal } from './install/cli.js';
import { checkExamples } from './install/examples.js';
import { checkLibraries } from './install/libraries.js';
import { onNewestNode } from './install/newest-node.js';
import { checkRelease } from './install/release.js';
import { checkServers } from './install/servers.js';
import { checkNewestStacks } from './install/stacks.js';
import { checkTarballs } from './install/tarballs.js';

/** A check throws if it fails, and may return a remark. */
const CHECKS: Record<string, () => Promise<string | undefined> | Promise<void>> = {
  tarballs: checkTarballs,
  libraries: checkLibraries,
  examples: checkExamples,
  'newest-stacks': onNewestNode(checkNewestStacks),
  servers: checkServers,
  cli: checkCliTarball,
  'newest-node': onNewestNode(checkCliOn),
  'git-dependency': checkGitDependency,
  'git-global': checkGitGlobal,
  release: checkRelease,
};

const asked = process.argv.slice(2);
if (!asked.every((name) => name in CHECKS)) {
  console.error(`The checks are: ${Object.keys(CHECKS).join(', ')}.`);
  process.exit(2);
}

await import('./pack.js');
for (const [name, check] of Object.entries(CHECKS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  const started = Date.now();
  try {
    const remark = await check();
    const seconds = Math.round((Date.now() - started) / 1000);
    console.log(`ok      ${name} (${seconds}s)${remark ? `: ${remark}` : ''}`);
  } catch (error) {
    console.log(`FAILED  ${name}\n${(error as Error).message}\n`);
    process.exitCode = 1;
  }
}
