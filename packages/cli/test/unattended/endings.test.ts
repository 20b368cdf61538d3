import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { bash, BIN, isRunning, project } from '../support/project.js';

const SERVE = bash('sleep 600 & echo $! > server');

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s ends the tools, closes the log and exits %i', async (signal, code) => {
  const p = await project({ script: [SERVE, bash('echo $$ > tool; sleep 600'), 'Done.'] });
  const run = p.start(['run', 'go', '--yes', '--json']);
  const tool = await waitFor(() => Number(p.read('tool')));
  expect(isRunning(Number(p.read('server')))).toBe(true);
  run.child.kill(signal);

  expect((await run.exited).code).toBe(code);
  expect([isRunning(tool), isRunning(Number(p.read('server')))]).toEqual([false, false]);
  expect(run.events('tool.failed')[0].reason).toBe('interrupted');
  expect(p.log().at(-1)).toMatchObject({ type: 'run.completed', reason: 'interrupted' });
  expect([(await p.run('--continue')).code, p.server.refused]).toEqual([0, []]);
});

test('a background server ends with the run; a hang-up with no terminal does not end the run', async () => {
  const p = await project({
    script: [SERVE, bash('while [ ! -f go ]; do sleep 0.02; done'), 'Done.'],
  });
  const run = p.start(['run', 'go', '--yes', '--json']);
  await run.next('tool.started', ({ step }) => step === 2);
  run.child.kill('SIGHUP');
  p.write('go');
  expect([(await run.exited).code, isRunning(Number(p.read('server')))]).toEqual([0, false]);
});

test('the report counts files that commands made, changed and removed', async () => {
  const p = await project({
    files: { kept: '1', changed: '1', removed: '1' },
    script: [bash('touch made; echo 22 > changed; rm removed'), 'Done.'],
  });
  const { events } = await p.run('go');
  expect(events().at(-1).report.filesChanged.sort()).toEqual(['changed', 'made', 'removed']);
});

test('a log that cannot grow stops the run with a clear message, and still opens', async () => {
  const p = await project({
    script: (_, i) => (i < 40 ? bash(`echo ${i} | tee -a ran`) : 'Done.'),
  });
  // A file size limit fails a write half-way, as a full disk does.
  const limited = [
    '-c',
    'ulimit -f 24; exec "$@"',
    'sh',
    process.execPath,
    BIN,
    'run',
    'go',
    '--yes',
  ];
  const child = spawn('sh', limited, {
    cwd: p.cwd,
    env: p.env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);

  expect(code).toBe(1);
  expect(stderr).toMatch(/Cannot write the session log.*make room on the disk/);
  expect([(await p.run('--continue')).code, p.server.refused]).toEqual([0, []]);
  const ran = p.read('ran').trim().split('\n');
  expect(new Set(ran).size).toBe(ran.length);
});
