import { expect, test } from '@jest/globals';
import { scratchDir } from '@longhaul/testkit';
import { buildSync } from 'esbuild';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { SessionCompactor } from '../src/index.js';
import { page, PIXEL } from './adapters/scenario.js';

const OPTIONS = { model: 'gpt-4o', contextWindow: 4000 };
const image = { type: 'image_url', image_url: { url: `data:image/png;base64,${PIXEL}` } };
const HISTORY = [
  { role: 'user', content: [{ type: 'text', text: 'Lis le café 🙂.' }, image] },
  ...Array.from({ length: 20 }, (_, n) => ({
    role: n % 2 ? 'user' : 'assistant',
    content: page(n),
  })),
];

/** A program that compacts, restores its state, and prints that. */
const PROGRAM = `
  import { SessionCompactor } from '@longhaul/compaction';
  const compactor = new SessionCompactor(${JSON.stringify(OPTIONS)});
  console.log('made');
  compactor.prepare(${JSON.stringify(HISTORY)}).then(({ tokens }) => {
    const restored = new SessionCompactor({ ...${JSON.stringify(OPTIONS)}, state: compactor.toJSON() });
    console.log(JSON.stringify([tokens, restored]));
  });`;

async function expected() {
  const compactor = new SessionCompactor(OPTIONS);
  const { tokens, compaction } = await compactor.prepare(HISTORY);
  expect(compaction.messagesRemoved).toBeGreaterThan(0);
  return [tokens, compactor.toJSON()];
}

const stdin = { contents: PROGRAM, resolveDir: fileURLToPath(new URL('.', import.meta.url)) };

function runBundle(name, options) {
  const outfile = join(scratchDir(), name);
  const { warnings } = buildSync({ stdin, outfile, bundle: true, platform: 'node', ...options });
  expect(warnings).toEqual([]);
  return spawnSync(process.execPath, [outfile], { encoding: 'utf8', env: {} });
}

test.each([
  ['cjs', 'server.cjs'],
  ['esm', 'server.mjs'],
])('a bundle in %s compacts far from node_modules', async (format, name) => {
  const { stdout } = runBundle(name, { format });
  expect(JSON.parse(stdout.split('\n')[1])).toEqual(await expected());
});

test("with only the web's globals, it gives the same count and the same state", async () => {
  const [{ text }] = buildSync({
    stdin,
    bundle: true,
    platform: 'browser',
    write: false,
  }).outputFiles;
  const printed = await new Promise((resolve) => {
    const console = { log: (line) => line === 'made' || resolve(line) };
    runInNewContext(text, { console, TextEncoder, atob, btoa, performance });
  });
  expect(JSON.parse(printed)).toEqual(await expected());
});

test('without its vocabularies, no compactor can be made', () => {
  const { stdout, stderr } = runBundle('server.cjs', { external: ['tiktoken'] });
  expect(stdout).toBe('');
  expect(stderr).toContain('Cannot load the vocabularies of the tiktoken package');
});
