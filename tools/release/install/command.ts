import { KEYS, scratchDir, startStrictServer, type Script } from '@longhaul/testkit';
import assert from 'node:assert/strict';
import { packageNamed } from '../packages.js';
import { run, USER_ENV } from '../run.js';
import { runInTerminal } from './terminal.js';

const PROJECT = {
  'sum.mjs': 'export const sum = (a, b) => a - b;\n',
  'test.mjs': "import { sum } from './sum.mjs';\nprocess.exit(sum(2, 3) === 5 ? 0 : 1);\n",
};
const call = (name: string, args: object) => ({ calls: [{ name, args }] });

/** An installed `longhaul` tells its version, and runs the demo, a real task and the dashboard. */
export async function tryCommand(bin: string, PATH = USER_ENV.PATH): Promise<void> {
  const env = { PATH, HOME: scratchDir(), LANG: 'C.UTF-8' };
  const version = await run([bin, '--version'], scratchDir(), env);
  assert.equal(version.trim(), packageNamed('cli').manifest.version);

  // Compaction counts tokens, which shows that tiktoken came along.
  const demo = await run([bin, 'demo', '--json'], scratchDir(), env);
  assert.match(demo, /"context\.compacted"/);
  assert.match(demo, /"run\.completed".*\n$/);

  const task = [
    call('grep', { pattern: 'a - b' }),
    call('edit_file', { path: 'sum.mjs', edits: [{ old_text: 'a - b', new_text: 'a + b' }] }),
    call('bash', { command: 'node test.mjs && echo passed' }),
    'Fixed it.',
  ];
  const results = await withModel(task, async (model) => {
    const argv = ['run', 'Fix the failing test', '--yes'];
    assert.equal(
      await run([bin, ...argv], scratchDir(PROJECT), { ...env, ...model }),
      'Fixed it.\n',
    );
  });
  assert.match(results, /^sum\.mjs:1:.*\nChanged sum\.mjs.*\npassed$/);

  await withModel(['Hello from the model.'], (model) =>
    runInTerminal([bin], { cwd: scratchDir(), env: { ...env, ...model } }, async (terminal) => {
      terminal.type('Say hello');
      await terminal.shows('Say hello');
      terminal.type(KEYS.enter);
      await terminal.shows('Hello from the model.');
    }),
  );
}

/** Gives `use` the variables that name a scripted server, and returns the tool results it got. */
async function withModel(script: Script, use: (env: NodeJS.ProcessEnv) => Promise<void>) {
  const server = await startStrictServer({ script });
  await use({ OPENAI_BASE_URL: server.url, LONGHAUL_MODEL: 'gpt-4o' }).finally(server.close);
  assert.deepEqual(server.refused, []);
  const results = server.requests.at(-1)?.messages.filter(({ role }) => role === 'tool') ?? [];
  return results.map(({ content }) => content).join('\n');
}
