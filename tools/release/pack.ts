// `npm run pack`: writes one tarball for each package to tarballs/.
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { PACKAGES, ROOT, TARBALLS, type Package } from './packages.js';
import { devTool, run } from './run.js';

await run([devTool('nx'), 'run-many', '-t', 'build'], ROOT);
PACKAGES.filter(({ manifest }) => manifest.scripts?.build === 'tsc').forEach(removeOrphans);

rmSync(TARBALLS, { recursive: true, force: true });
mkdirSync(TARBALLS);
const workspaces = PACKAGES.map(({ manifest }) => `--workspace=${manifest.name}`);
await run(['npm', 'pack', `--pack-destination=${TARBALLS}`, ...workspaces], ROOT);
for (const { tarball } of PACKAGES) console.log(relative(ROOT, tarball));

/** The compiler leaves behind the output of a source file that is gone. */
function removeOrphans({ folder }: Package): void {
  for (const file of readdirSync(join(folder, 'dist'), { recursive: true, encoding: 'utf8' })) {
    const source = join(folder, 'src', file.replace(/\.(js|d\.ts)$/, '.ts'));
    if (!existsSync(source)) rmSync(join(folder, 'dist', file), { recursive: true, force: true });
  }
}
