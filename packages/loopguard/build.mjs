// Bundles the sources, because loading their files one by one took longer than starting Node.
// `tsc` writes the types beside them.
import { build } from 'esbuild';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const common = { bundle: true, target: 'es2023', logLevel: 'warning' };
const licence = readFileSync(new URL('../LICENSE', import.meta.resolve('unbash')), 'utf8');

rmSync('dist', { recursive: true, force: true });

await build({
  ...common,
  entryPoints: Object.values(manifest.exports).map((entry) =>
    entry.default.replace(/^\.\/dist(.*)\.js$/, 'src$1.ts'),
  ),
  outbase: 'src',
  outdir: 'dist',
  splitting: true,
  format: 'esm',
  // Importing a `node:` module fails the build, since not every runtime has them.
  platform: 'neutral',
  external: Object.keys(manifest.peerDependencies),
});
appendFileSync('dist/index.js', `\n/*! unbash\n\n${licence}*/\n`);

// The hook starts twice for every call of a tool, and CommonJS starts sooner.
await build({
  ...common,
  entryPoints: ['src/hook/bin.ts'],
  outfile: 'dist/bin.cjs',
  platform: 'node',
});
