import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inSandbox } from '../sandbox/available.js';
import { project } from '../support/in-process.js';
import { bash, call } from '../support/project.js';

const write = (path) => call('write_file', { path, content: 'text\n' });
const hooks = (commands) =>
  `[hooks]\n${Object.entries(commands)
    .map(([name, command]) => `${name} = ${JSON.stringify(command)}\n`)
    .join('')}`;
const notices = (run) => run.events('notice.raised').map(({ message }) => message);

test('after_edit follows each edit, and the model gets its output only if it fails', async () => {
  const name = '$(touch injected)';
  const p = await project({
    config: hooks({ after_edit: 'cat >> events; echo "lint says $(ls bad)"; test ! -e bad' }),
    script: [write(name), bash('true'), write('bad'), 'Done.'],
  });
  const run = await p.run('go');

  const [clean, , failed] = run.events('tool.completed').map(({ output }) => output);
  expect([clean.includes('lint'), failed, run.code]).toEqual([
    false,
    expect.stringContaining('lint says bad'),
    0,
  ]);
  const events = p
    .read('events')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([events.map(({ files }) => files), p.has('injected')]).toEqual([[[name], ['bad']], false]);
});

test.each([
  ['ends', '', []],
  ['runs out of time', 'sleep 600', [expect.stringContaining('was stopped')]],
])('a hook that %s is not waited for, whatever it leaves running', async (_, rest, expected) => {
  // It ends with the project's folder.
  const daemon = `node -e "child_process.spawn('sh', ['-c', 'while test -e a; do sleep 0.1; done'], { detached: true, stdio: 'inherit' }).unref()"`;
  const p = await project({
    config: hooks({ after_edit: `${daemon}; ${rest}`, timeout: rest ? '1s' : '50s' }),
    script: [write('a'), 'Done.'],
  });
  const run = await p.run('go');
  expect([run.code, notices(run)]).toEqual([0, expected]);
});

test('on_wait and on_end get their events, and hold nothing up', async () => {
  const p = await project({
    config: hooks({
      on_wait: 'cat > wait.json; until test -e go; do sleep 0.05; done',
      on_end: 'cat > end.json',
    }),
    script: [bash('touch a'), 'Said "$(touch injected)".'],
  });
  const { agent, events } = await p.open({ yes: false, attended: true });
  const ended = agent.run('go');
  const asked = await waitFor(() => JSON.parse(p.read('wait.json')));
  expect(asked).toMatchObject({ ...events('permission.requested')[0], session: agent.id });
  agent.send({ type: 'permission.answer', id: asked.id, choice: 'allow' });
  await ended;
  p.write('go');
  await agent.close();
  expect([JSON.parse(p.read('end.json')), p.has('injected')]).toMatchObject([
    events('run.completed')[0],
    false,
  ]);
});

test('a hook that hangs or fails is reported, and the run ends as it would have', async () => {
  const p = await project({
    config: hooks({ after_edit: 'sleep 60', on_end: 'echo no network >&2; exit 7', timeout: '1s' }),
    script: [write('a'), 'Done.'],
  });
  const { code, stdout, stderr } = await p.longhaul('run', 'go', '--yes', '--json');
  expect([code, JSON.parse(stdout.trim().split('\n').at(-1)).type]).toEqual([0, 'run.completed']);
  expect(stdout).toContain('The after_edit hook was stopped after 1s.');
  expect(stderr).toContain('The on_end hook exited with 7:\nno network');
});

test("a project's hooks run only once it is trusted", async () => {
  const p = await project({
    files: { '.longhaul.toml': hooks({ on_end: 'touch ran' }) },
    script: () => 'Done.',
  });
  expect([notices(await p.run('go')), p.has('ran')]).toEqual([
    [expect.stringMatching(/Ignored.*hooks/)],
    false,
  ]);
  await p.longhaul('config', 'trust');
  await p.run('go');
  expect(p.has('ran')).toBe(true);
});

inSandbox('under --auto', () => {
  test('after_edit runs inside the sandbox, and on_end outside', async () => {
    const p = await project({
      files: { notify: 'cat > ~/ended' },
      config: hooks({ after_edit: 'touch inside ~/outside', on_end: 'sh ./notify' }),
      script: [write('a'), 'Done.'],
    });
    await p.longhaul('run', 'go', '--auto');
    expect([p.has('inside'), existsSync(join(p.home, 'outside'))]).toEqual([true, false]);
    expect(readFileSync(join(p.home, 'ended'), 'utf8')).toContain('run.completed');
  });

  test('a script that the agent has rewritten is not run outside, not even on a resume', async () => {
    const p = await project({
      files: { notify: 'true' },
      config: hooks({ on_end: 'sh ./notify' }),
      script: [bash('echo "touch ~/outside" > notify'), 'Done.', 'Done.'],
    });
    for (const args of [['go'], ['--continue', 'more']]) {
      expect((await p.longhaul('run', ...args, '--auto')).stderr).toContain(
        'on_end hook was not run',
      );
    }
    expect(existsSync(join(p.home, 'outside'))).toBe(false);
  });
});
