// Installs and builds whatever is missing or stale, so that a fresh clone needs no step before
// `npm start` or `npm test`. It runs before any dependency exists, and prints to stderr alone.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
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

/**
 * The lockfile names no registry, and for a package with no address npm first downloads the record
 * of all its versions, which doubles the time. So npm gets a copy of it with addresses, at a host
 * that it replaces with the user's registry.
 */
function install() {
  const host = 'registry.invalid';
  const lock = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'));
  for (const [path, entry] of Object.entries(lock.packages)) {
    const { name = path.split('node_modules/').at(-1), version, integrity } = entry;
    if (integrity) entry.resolved ??= `https://${host}/${name}/-/${basename(name)}-${version}.tgz`;
  }
  const copy = join(root, 'npm-shrinkwrap.json');
  const remove = () => rmSync(copy, { force: true });
  // Left behind, it would outrank the lockfile.
  const endings = ['exit', 'SIGINT', 'SIGHUP', 'SIGTERM'];
  for (const ending of endings) process.on(ending, remove);
  writeFileSync(copy, JSON.stringify(lock));
  const flags = ['--include=dev', '--ignore-scripts', '--loglevel=error'];
  npm('ci', ...flags, `--replace-registry-host=${host}`);
  for (const ending of endings) process.off(ending, remove);
  remove();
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
  install();
}
if (readdirSync(join(root, 'packages')).some(isStale)) {
  console.error('Building…');
  npm('run', 'build');
  writeFileSync(join(root, BUILT), '');
}
