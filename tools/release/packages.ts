import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = resolve(fileURLToPath(import.meta.url), '../../..');
export const TARBALLS = join(ROOT, 'tarballs');

export interface Manifest {
  name: string;
  version: string;
  exports: Record<string, { types: string }>;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

export interface Package {
  /** Such as `core`. */
  name: string;
  folder: string;
  manifest: Manifest;
  tarball: string;
  /** What a user can import, with the path of its types. */
  entries: { specifier: string; types: string }[];
}

export function readManifest(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest;
}

export function packageNamed(name: string): Package {
  const folder = join(ROOT, 'packages', name);
  const manifest = readManifest(folder);
  const tarball = join(TARBALLS, `longhaul-${name}-${manifest.version}.tgz`);
  const entries = Object.entries(manifest.exports).map(([subpath, { types }]) => ({
    specifier: manifest.name + subpath.slice(1),
    types: join(folder, types),
  }));
  return { name, folder, manifest, tarball, entries };
}

export const PACKAGES = readdirSync(join(ROOT, 'packages'), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => packageNamed(name));
