// Bundles the command. The siblings are inlined, so that its tarball installs alone. What the
// source imports lazily is still run only when it is asked for.
import { build } from 'esbuild';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import ts from 'typescript';
import { licenceNotices } from './licences.mjs';
import { warmUp } from './warm-up.mjs';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const common = { bundle: true, platform: 'node', target: 'node20.19', logLevel: 'warning' };

/** `openai` prepares a log entry even with logging off, and one name in that loads Node's `fetch`. */
const withoutFetch = {
  name: 'without-fetch',
  setup: ({ onLoad }) =>
    onLoad({ filter: /openai.internal.utils.log\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace('instanceof Headers', 'instanceof Map'),
    })),
};

rmSync('dist', { recursive: true, force: true });

// The program, as one function for src/load-bundle.ts to call.
const { metafile } = await build({
  ...common,
  entryPoints: ['src/main.ts'],
  outfile: 'dist/bundle.cjs',
  format: 'cjs',
  banner: { js: "(function (module, require, moduleUrl) { 'use strict';" },
  footer: { js: '})' },
  define: { LONGHAUL_VERSION: JSON.stringify(version), 'import.meta.url': 'moduleUrl' },
  // These read files of their own. Ripgrep's package only finds its binary, and can be inlined.
  external: ['blessed', 'tiktoken'],
  // The siblings' chunks import each other for the sake of order alone.
  logOverride: { 'ignored-bare-import': 'silent' },
  alias: {
    // Its `main` file loads the others in a way that a bundler cannot follow.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    '@modelcontextprotocol/client/_shims': './src/features/mcp/sdk-shims.ts',
  },
  plugins: [withoutFetch],
  supported: { 'dynamic-import': false },
  // Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  metafile: true,
});

// Node reads ASCII sooner and keeps it in half the room, and esbuild escapes nothing in a pattern.
const escaped = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
const bundle = readFileSync('dist/bundle.cjs', 'utf8');
writeFileSync('dist/bundle.cjs', bundle.replace(/[\x80-\uffff]/g, escaped));

// The entry points, for which the loader stands in as main.js.
await build({
  ...common,
  entryPoints: { longhaul: 'src/bin.ts', index: 'src/index.ts', main: 'src/load-bundle.ts' },
  outdir: 'dist',
  format: 'esm',
  external: ['./main.js'],
});

// The process that lives in the sandbox.
await build({
  ...common,
  entryPoints: ['src/workspace/sandbox/inside/resident.ts'],
  outfile: 'dist/resident.cjs',
});

// The script and the styles that go into a report's page.
await build({
  entryPoints: ['ts', 'css'].map((type) => `src/frontends/report/page/browser/report.${type}`),
  outdir: 'dist',
  bundle: true,
  minify: true,
  target: 'es2022',
  logLevel: 'warning',
});

writeDeclarations();
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', licenceNotices(Object.keys(metafile.inputs)));
await warmUp();

/** The public types, with a copy of core's: it is inlined, so it is not there to import. */
function writeDeclarations() {
  const { outputText } = ts.transpileDeclaration(readFileSync('src/runtime/api.ts', 'utf8'), {});
  writeFileSync('dist/index.d.ts', outputText.replaceAll("'@longhaul/core'", "'./core/index.js'"));
  cpSync('../core/dist', 'dist/core', { recursive: true, filter: (path) => !path.endsWith('.js') });
}
