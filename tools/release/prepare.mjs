// The root's `prepare` script, which makes `npm install git+URL` give a working command, with or
// without --global. It runs before any dependency exists.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join, relative } from 'node:path';

const { env } = process;
const root = process.cwd();

// npm runs this twice in its temporary clone: after an install there, and again to pack the clone.
const isFirstRun = env._PACOTE_NO_PREPARE_ !== undefined && isCalledFromInside();
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';
const isCheckoutInstall = isCalledFromInside() && !isGlobal;

if (!isFirstRun && !isCheckoutInstall) {
  if (isGlobal && !isCalledFromInside()) removeLinkToClone();
  // The settings of the user's install would send ours to the wrong place, or leave parts out.
  for (const name of Object.keys(env)) {
    if (/^npm_config_(global|location|(local_)?prefix|install_links|omit|dry_run)$/i.test(name)) {
      Reflect.deleteProperty(env, name);
    }
  }
  await import('../setup.mjs');
}

function isCalledFromInside() {
  return !relative(root, realpathSync(env.INIT_CWD ?? root)).startsWith('..');
}

/**
 * The install in the clone inherits --global, and so puts a link to the clone in place of the
 * folder into which npm is about to unpack. The clone is then deleted, and the command with it.
 * That also loses any dependency unpacked so far, which is why the root bundles its own.
 */
function removeLinkToClone() {
  const folder = join(env.npm_config_global_prefix ?? '', 'lib/node_modules/longhaul');
  const isLink = lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink();
  const isClone = /\/git-clone[^/]*$/.test(root);
  if (!isClone || !isLink || realpathSync(folder) !== root) return;
  unlinkSync(folder);
  mkdirSync(folder);
}
