import { CANNED_SUMMARY, scratchDir, startStrictServer, type Script } from '@longhaul/testkit';
import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageNamed, readManifest, ROOT } from '../packages.js';
import { compile, run } from '../run.js';
import { asTested, NPM_INSTALL } from './consumer.js';

const LIBRARIES = ['compaction', 'loopguard'];
const FRAMEWORKS = [
  'ai',
  'langchain',
  '@langchain/core',
  'openai',
  '@openai/agents',
  '@anthropic-ai/sdk',
];
const PROVIDERS = [
  ...['anthropic', 'openai', 'openai-compatible'].map((name) => `@ai-sdk/${name}`),
  ...['anthropic', 'langgraph', 'openai'].map((name) => `@langchain/${name}`),
];
const TEST_TOOLS = [
  'jest',
  'jest-circus',
  'esbuild',
  '@lydell/node-pty',
  '@xterm/headless',
  'fast-check',
  '@types/node',
];
const JEST = ['node', '../../node_modules/jest/bin/jest.js'] as const;

/** With the newest frameworks, the adapters' types fit, their tests pass, and the Agents SDK example runs. */
export async function checkNewestStacks(env: NodeJS.ProcessEnv): Promise<string> {
  const folder = scratchDir({ 'package.json': '{ "private": true, "type": "module" }' });
  const parts = ['src', 'test', 'jest.config.js', 'package.json'];
  const sources = LIBRARIES.flatMap((name) => parts.map((part) => `packages/${name}/${part}`));
  for (const path of [...sources, 'jest.preset.js', 'tools/testkit', 'examples']) {
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  }
  const own = LIBRARIES.flatMap((name) =>
    Object.keys(packageNamed(name).manifest.devDependencies ?? {}),
  );
  const newest = [...FRAMEWORKS, ...PROVIDERS];
  const others = [...new Set([...TEST_TOOLS, ...own])].filter(
    (name) => !newest.includes(name) && name !== '@longhaul/testkit',
  );
  const specs = [...newest.map((name) => `${name}@latest`), ...others.map(asTested)];
  const tarballs = LIBRARIES.map((name) => packageNamed(name).tarball);
  // Cached lists of versions would hide a new release.
  const install = [...NPM_INSTALL, '--no-prefer-offline'] as const;
  await run([...install, ...tarballs, './tools/testkit', ...specs], folder, env);

  await checkTypes(folder);
  for (const name of LIBRARIES)
    await run([...JEST, 'test/adapters'], join(folder, 'packages', name), env);
  await checkAgentsExample(join(folder, 'examples/openai-agents.js'), env);
  return FRAMEWORKS.map(
    (name) => `${name} ${readManifest(join(folder, 'node_modules', name)).version}`,
  ).join(', ');
}

async function checkTypes(folder: string): Promise<void> {
  cpSync(join(ROOT, 'tools/release/fixtures/adapters.mts'), join(folder, 'adapters.mts'));
  const compilerOptions = {
    strict: true,
    skipLibCheck: true,
    noEmit: true,
    module: 'nodenext',
    types: ['node'],
  };
  writeFileSync(
    join(folder, 'tsconfig.json'),
    JSON.stringify({ compilerOptions, files: ['adapters.mts'] }),
  );
  await compile(folder);
}

async function checkAgentsExample(path: string, env: NodeJS.ProcessEnv): Promise<void> {
  const page = (n: number) =>
    `${`Row of page ${n} is in order. `.repeat(50)}The total is ${7000 + n}.`;
  const pages = Array.from({ length: 24 }, (_, n) => [`page-${n}.txt`, page(n)] as const);
  const read = (path: string) => ({
    reasoning: 'Read on.',
    calls: [{ name: 'read_file', args: { path } }],
  });

  async function play(script: Script) {
    const server = await startStrictServer({ script, contextWindow: 4000 });
    const settings = {
      OPENAI_BASE_URL: server.url,
      OPENAI_API_KEY: 'test',
      MODEL: 'gpt-6.2',
      CONTEXT_WINDOW: '4000',
    };
    const output = await run(
      ['node', path, 'Audit the ledger.'],
      scratchDir(Object.fromEntries(pages)),
      { ...env, ...settings },
    )
      .catch((error: Error) => error.message)
      .finally(() => server.close());
    assert.deepEqual(server.refused, []);
    return { output, requests: server.requests };
  }

  const { output, requests } = await play([
    ...pages.map(([name], n) => ({
      ...read(name),
      text: Array.from({ length: 25 }, (_, row) => `Row ${n}.${row} holds.`).join(' '),
    })),
    { calls: [{ name: 'recall', args: { id: 3 } }] },
    'The ledger is sound.',
  ]);
  assert.equal(output, 'The ledger is sound.\n');
  const messages = requests.at(-1)?.messages;
  assert(JSON.stringify(messages).includes(CANNED_SUMMARY), 'The example made no summary');
  assert.match(JSON.stringify(messages?.at(-1)), /The total is 7000/);
  assert(
    requests.some(({ validReasoning }) => validReasoning > 1),
    'The example lost its reasoning',
  );
  assert(
    requests.every(({ voidedReasoning }) => voidedReasoning === 0),
    'The example sent void reasoning',
  );

  assert.match((await play(() => read('missing.txt'))).output, /exit code 3/);
}
