import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { appendFileSync } from 'node:fs';
import { isRunning } from '../support/processes.js';
import { bash, project } from '../support/project.js';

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
  const { code, stderr } = await p.start(['run', 'go', '--yes'], { shell: 'ulimit -f 24' }).exited;

  expect(code).toBe(1);
  expect(stderr).toMatch(/Cannot write the session log.*make room on the disk/);
  expect([(await p.run('--continue')).code, p.server.refused]).toEqual([0, []]);
  const ran = p.read('ran').trim().split('\n');
  expect(new Set(ran).size).toBe(ran.length);
});

test('on a full disk every command says what it could not do, and leaves no stray session', async () => {
  const p = await project({ script: ['Done.'], files: { '.longhaul.toml': '' } });
  await p.run('go');
  const [id] = p.ids();
  appendFileSync(p.logFile(), '{"torn');

  for (const [args, complaint] of [
    [['run', 'more'], 'Cannot start a session log'],
    [['run', '--continue'], `Cannot open session ${id}`],
    [['send', id, 'hello'], 'Cannot reach the session'],
    [['config', 'trust'], 'Cannot record the trust'],
  ]) {
    const { code, stderr } = await p.start(args, { shell: 'ulimit -f 0' }).exited;
    expect([code, stderr]).toEqual([1, expect.stringContaining(complaint)]);
  }
  expect(p.ids()).toEqual([id]);
});

test.each([[['run', 'go']], [['run', 'go', '--json']], [['config']]])(
  '%j exits 1 when its output is lost',
  async (args) => {
    const p = await project({ script: ['Done.'] });
    p.write('out', 'x'.repeat(200_000));
    const { code, stderr } = await p.start(args, { shell: 'ulimit -f 100; exec >> out' }).exited;
    expect([code, stderr]).toEqual([1, expect.stringContaining('Cannot write the output')]);
  },
);

test('the report names undelivered messages, and a command that resumes as it stands', async () => {
  const p = await project({ script: [bash('sleep 600'), bash('touch resumed')] });
  const run = p.start(['run', 'go', '-y', '--model', "it's $m", '--max-steps', '1']);
  await waitFor(() => run.stderr.includes('sleep 600'));
  await p.longhaul('send', p.ids()[0], 'one more thing');
  await waitFor(() => p.log().some(({ text }) => text === 'one more thing'));
  run.child.kill('SIGINT');
  const { stderr } = await run.exited;
  expect(stderr).toContain('1 message not yet delivered');

  const [, words] = /Resume with: longhaul (.*)/.exec(stderr);
  const resumed = await p.start([], { shell: `set -- "$@" ${words}` }).exited;
  expect([resumed.code, p.has('resumed')]).toEqual([4, true]);
  expect(p.server.requests[1].model).toBe("it's $m");
  expect(resumed.stderr).not.toContain('not yet delivered');
});
