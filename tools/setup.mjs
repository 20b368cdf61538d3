// Installs and builds whatever is missing or stale, so that a fresh clone needs no step before
// `npm start` or `npm test`. It runs before any dependency exists, and prints to stderr alone.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const INSTALLED = 'node_modules/.package-lock.json';
const BUILT = 'node_modules/.longhaul-built';

/** @param {string} path */
const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string[]} args */
function npm(...args) {
  const { status } = spawnSync('npm', args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(`Set-up failed at: npm ${args.join(' ')}`);
  process.exit(1);
}

/** @param {string} name */
function isStale(name) {
  const folder = join('packages', name);
  if (!existsSync(join(root, folder, 'package.json'))) return false;
  const sources = readdirSync(join(root, folder, 'src'), { recursive: true, encoding: 'utf8' });
  // A folder's own time shows that a file in it was removed.
  const settings = ['package.json', 'tsconfig.json', 'build.mjs', 'licences.mjs', 'src'];
  const inputs = [...settings, ...sources.map((file) => join('src', file))];
  return (
    !existsSync(join(root, folder, 'dist')) ||
    inputs.some((file) => modified(join(folder, file)) > modified(BUILT))
  );
}

if (modified(INSTALLED) < modified('package-lock.json')) {
  console.error('Installing dependencies…');
  npm('ci', '--include=dev', '--ignore-scripts', '--loglevel=error');
}
if (readdirSync(join(root, 'packages')).some(isStale)) {
  console.error('Building…');
  npm('run', 'build');
  writeFileSync(join(root, BUILT), '');
}
