// Bundles the command. The siblings are inlined, so that its tarball installs alone, and each
// command is a chunk of its own, so that none pays for another's imports.
import { build } from 'esbuild';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { licenceNotices } from './licences.mjs';

const { version, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { longhaul: 'src/bin.ts', index: 'src/index.ts' },
  outdir: 'dist',
  chunkNames: '[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: Object.keys(dependencies),
  define: { LONGHAUL_VERSION: JSON.stringify(version) },
  // Inlined CommonJS libraries still require Node's own modules.
  banner: {
    js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
});
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', licenceNotices(Object.keys(metafile.inputs)));
writeFileSync(
  'dist/index.d.ts',
  '/** Runs the `longhaul` command with these arguments, and resolves to its exit code. */\n' +
    'export declare function main(args: string[]): Promise<number>;\n',
);
