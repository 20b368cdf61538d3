import { expect, test } from '@jest/globals';
import { scratchDir } from '@longhaul/testkit';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bash, call, project } from '../support/project.js';

const FAILING = {
  'add.js': 'exports.add = (a, b) => a - b;\n',
  'test.js': "require('assert').equal(require('./add').add(1, 2), 3);\n",
};
const FIX = [
  { reasoning: 'Look first.', text: 'Running it.', ...bash('node test.js') },
  call('edit_file', { path: 'add.js', edits: [{ old_text: 'a - b', new_text: 'a + b' }] }),
  bash('node test.js'),
  'Fixed.',
];

test('fixes a failing test, with the answer on stdout and progress on stderr', async () => {
  const p = await project({ files: FAILING, script: FIX });
  const { code, stdout, stderr } = await p.longhaul('run', 'fix the failing test', '--yes');

  expect([code, stdout]).toEqual([0, 'Fixed.\n']);
  expect(p.read('add.js')).toContain('a + b');
  expect(stderr).toMatch(/Running it\.\n• bash node test\.js\n {2}✗ Exit code 1/);
  expect(stderr).toContain('1 file changed: add.js\n4 steps · 3 tool calls · 0 compactions');
  expect(stderr).not.toMatch(/Fixed\.|\u001b/); // eslint-disable-line no-control-regex
  expect(p.server.refused).toEqual([]);
});

test('--json prints every event, and changes nothing that is sent', async () => {
  const p = await project({ files: FAILING, script: (_, i) => FIX[i % FIX.length] });
  const { events } = await p.run('fix it');
  p.write('add.js', FAILING['add.js']);
  await p.longhaul('run', 'fix it', '--yes');

  const types = events().map(({ type }) => type);
  expect([types[0], types.at(-1)]).toEqual(['session.created', 'run.completed']);
  expect(types).not.toContain('state.changed');
  expect(types).toEqual(
    expect.arrayContaining(
      `message.added step.started step.completed phase.changed text.delta tool.started tool.output
       tool.failed context.pressure counters.updated progress.updated`.split(/\s+/),
    ),
  );
  expect(events().every(({ timestamp }) => timestamp > 0)).toBe(true);
  expect(events('thought.completed')[0]).toMatchObject({ step: 1, reasoning: 'Look first.' });
  expect(events('tool.completed')[0].diff).toContain('+exports.add = (a, b) => a + b;');

  const sent = p.server.requests.map(({ messages }) =>
    JSON.stringify(messages).replace(/call_\d+/g, ''),
  );
  expect(sent.slice(4)).toEqual(sent.slice(0, 4));
});

test('unknown tools and bad arguments give the model an error that it can act on', async () => {
  const deep = `{"a":${'['.repeat(20_000)}${']'.repeat(20_000)}}`;
  const p = await project({
    script: [
      call('shell'),
      call('bash', '{"command": nope}'),
      call('read_file', {}),
      call('glob', deep),
      'Done.',
    ],
  });
  const { code, events } = await p.run('go');

  expect(code).toBe(0);
  expect(events('tool.failed').map(({ output }) => output)).toEqual([
    expect.stringMatching(/Unknown tool "shell".*bash/),
    expect.stringMatching(/not valid JSON/),
    expect.stringMatching(/path: missing/),
    expect.stringMatching(/100 levels deep/),
  ]);
});

test('an error that was recovered from exits 0; one that was not exits 1', async () => {
  const p = await project({
    script: [{ error: { status: 500 } }, 'Done.', { error: { status: 401, message: 'Bad key' } }],
  });
  const recovered = await p.run('go');
  const failed = await p.run('go');

  expect([recovered.code, recovered.events('request.retried').length]).toEqual([0, 1]);
  expect(failed.code).toBe(1);
  expect(failed.events('error.occurred')[0].message).toContain('Bad key');
  expect(failed.events().at(-1)).toMatchObject({ type: 'run.completed', reason: 'error' });
});

test('the task may come on standard input, alone or after words', async () => {
  const p = await project({ script: () => 'Done.' });
  await p.start(['run'], { input: 'from a pipe\n' }).exited;
  await p.start(['run', 'explain', '-'], { input: 'this log' }).exited;
  await p.start(['run', '--continue'], { input: 'and more' }).exited;

  expect(p.server.requests.map(({ messages }) => messages.at(-1).content)).toEqual([
    'from a pipe',
    'explain\n\nthis log',
    'and more',
  ]);
  expect(await p.longhaul('run')).toMatchObject({ code: 2, stderr: expect.stringMatching(/task/) });
});

test('text from the model cannot drive the terminal', async () => {
  const hostile = 'a\u001b]0;title\u0007\u001b[2J\u009b1m\u202eb';
  const script = [{ text: hostile, ...call(hostile) }, hostile];
  const p = await project({ script: (_, i) => script[i % 2] });
  const plain = await p.longhaul('run', hostile, '--yes');
  const json = await p.run(hostile);

  const printed = plain.stdout + plain.stderr + json.stdout + (await p.longhaul('sessions')).stdout;
  expect([...'\u001b\u0007\u009b\u202e'].filter((mark) => printed.includes(mark))).toEqual([]);
  expect(json.events().at(-1).answer).toBe(hostile);
});

test('a closed pipe ends the run quietly', async () => {
  const p = await project({ script: (_, i) => bash(`echo ${i}`) });
  const run = p.start(['run', 'go', '--yes', '--json']);
  await run.next('tool.completed');
  run.child.stdout.destroy();

  expect(await run.exited).toMatchObject({ code: 141, stderr: '' });
  expect(p.log().at(-1)).toMatchObject({ type: 'run.completed', reason: 'interrupted' });
});

test('works in a folder, and under a home, with spaces and accents', async () => {
  const cwd = join(scratchDir(), 'Mes projets', 'café [v2]');
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, 'été.txt'), 'chaud\n');
  const p = await project({
    env: { XDG_STATE_HOME: join(cwd, '..', 'état *') },
    script: [bash('cp été.txt hiver.txt'), 'Done.'],
  });
  const { events } = await p.run('go', '--cwd', cwd);

  expect(readFileSync(join(cwd, 'hiver.txt'), 'utf8')).toBe('chaud\n');
  expect(events().at(-1).report.filesChanged).toEqual(['hiver.txt']);
});
