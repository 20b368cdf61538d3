// Bundles the sources, because loading their files one by one took longer than starting Node.
// `tsc` writes the types beside them.
import { build } from 'esbuild';
import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const sourceOf = (entry) => entry.default.replace(/^\.\/dist(.*)\.js$/, 'src$1.ts');
const common = { target: 'es2023', outbase: 'src', logLevel: 'warning' };

rmSync('dist', { recursive: true, force: true });

const { metafile } = await build({
  ...common,
  entryPoints: Object.values(manifest.exports).map(sourceOf),
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  // Importing a `node:` module fails the build, since not every runtime has them.
  platform: 'neutral',
  external: [...Object.keys(manifest.peerDependencies), './encodings.cjs'],
  metafile: true,
});
await build({
  ...common,
  entryPoints: ['src/count/encodings.cts'],
  outfile: 'dist/encodings.cjs',
});

// esbuild keeps the order of chunks with bare imports. No chunk has side effects, so a user's
// bundler would warn of each.
for (const path of Object.keys(metafile.outputs)) {
  writeFileSync(path, readFileSync(path, 'utf8').replace(/^import "[./]+chunk-\w+\.js";\n/gm, ''));
}

// A library's licence goes with its code, in the kind of comment that later bundlers keep.
for (const [path, { inputs }] of Object.entries(metafile.outputs)) {
  const folders = Object.keys(inputs).flatMap(
    (input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  for (const folder of new Set(folders)) {
    const name = folder.replace(/.*node_modules\//, '');
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    appendFileSync(path, `\n/*! ${name}\n\n${readFileSync(`${folder}/${licence}`, 'utf8')}*/\n`);
  }
}
