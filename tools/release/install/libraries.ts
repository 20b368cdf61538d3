import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageNamed } from '../packages.js';
import { compile, run } from '../run.js';
import { asTested, NPM_INSTALL, projectWith } from './consumer.js';

interface Library {
  name: string;
  /** The siblings that are installed with it. */
  needs?: string[];
  /** All else that comes with it, where the package promises to be light. */
  brings?: string[];
  /** Code that is both JavaScript and strict TypeScript, with the package as `library`. */
  use: string;
}

const LIBRARIES: Library[] = [
  {
    name: 'compaction',
    brings: ['tiktoken'],
    use: `
      assert.equal(library.countTokens('hello world'), 2);
      const compactor = new library.SessionCompactor({ model: 'gpt-4o', contextWindow: 8000 });
      const { messages } = await compactor.prepare([{ role: 'user', content: 'Hello' }]);
      assert.equal(messages.length, 1);`,
  },
  {
    name: 'loopguard',
    brings: [],
    use: `
      const permissions = new library.PermissionManager({ deny: ['bash(git push *)'] });
      const call = { tool: 'bash', args: { command: 'true && git push' } };
      const { decision } = await new library.LoopGuard({ permissions }).beforeToolExecution(call);
      assert.equal(decision, 'skip');`,
  },
  {
    name: 'core',
    brings: [],
    use: `
      const bus = new library.EventBus();
      const heard = new Promise((resolve) => bus.subscribe('step.started', ({ step }) => resolve(step)));
      bus.publish({ type: 'step.started', step: 7 });
      assert.equal(await heard, 7);`,
  },
  {
    name: 'tui',
    needs: ['core'],
    // It is put to work in a terminal by its README's example.
    use: `assert.equal(typeof library.openDashboard, 'function');`,
  },
];

export const STRICT = {
  compilerOptions: {
    strict: true,
    exactOptionalPropertyTypes: true,
    skipLibCheck: false,
    noEmit: true,
    module: 'nodenext',
    target: 'es2023',
    lib: ['es2023'],
    types: ['node'],
  },
  files: ['use.mts', 'use.cts'],
};

/** Each library installs alone, works from `import` and `require`, and passes a strict compiler. */
export async function checkLibraries(): Promise<void> {
  for (const library of LIBRARIES) await checkLibrary(library);
}

async function checkLibrary({ name, needs = [], brings, use }: Library): Promise<void> {
  const own = [name, ...needs].map(packageNamed);
  const folder = await projectWith(...own.map(({ tarball }) => tarball));
  const expected = [...own.map(({ manifest }) => manifest.name), ...(brings ?? [])];
  const installed = installedIn(folder).filter((each) => brings || each.startsWith('@longhaul/'));
  assert.deepEqual({ [name]: installed }, { [name]: expected.sort() });

  const from = `'@longhaul/${name}'`;
  const body = `async function main() {${use}\n}\nvoid main();\n`;
  const esm = `import assert from 'node:assert';\nimport * as library from ${from};\n${body}`;
  const files = {
    'use.mjs': esm,
    'use.mts': esm,
    'use.cjs': `const assert = require('node:assert');\nconst library = require(${from});\n${body}`,
    'use.cts': `import assert = require('node:assert');\nimport library = require(${from});\n${body}`,
    'tsconfig.json': JSON.stringify(STRICT),
  };
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  await run([process.execPath, 'use.mjs'], folder);
  await run([process.execPath, 'use.cjs'], folder);
  await run([...NPM_INSTALL, asTested('@types/node')], folder);
  await compile(folder);
}

function installedIn(folder: string): string[] {
  const lock = readFileSync(join(folder, 'node_modules/.package-lock.json'), 'utf8');
  const { packages } = JSON.parse(lock) as { packages: object };
  return Object.keys(packages)
    .map((path) => path.replace(/.*node_modules\//, ''))
    .sort();
}
