import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { inSandbox } from '../sandbox/available.js';
import { project as inProcess } from '../support/in-process.js';
import { isRunning } from '../support/processes.js';
import { bash, call, project, promptOf } from '../support/project.js';

const start = (command) => call('bash', { command, background: true });
const act = (id, action, rest = {}) => call('process', { id, action, ...rest });
const gate = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;
const resultsIn = ({ messages }) =>
  messages.flatMap(({ role, content }) => (role === 'tool' ? content : []));
const notesIn = ({ messages }) =>
  messages.flatMap(({ role, content }) => (role === 'user' && content.match(/Process .*/g)) || []);

test('the model hears once of an ending that it did not wait for', async () => {
  const p = await inProcess({
    script: [start('echo oops; exit 3'), bash(gate('go')), start('true'), act(2, 'wait'), 'Done.'],
  });
  const { agent, events } = await p.open();
  const run = agent.run('go');
  await waitFor(() => events('process.ended')[0]);
  p.write('go');
  await run;
  expect(notesIn(p.server.requests.at(-1))[0]).toBe(
    'Process 1 (echo oops; exit 3) has ended with exit code 3. It has output that you have not read.',
  );
  expect(notesIn(p.server.requests.at(-1)).filter((it) => it.includes('Process 1'))).toHaveLength(
    1,
  );
  expect(events().filter(({ type }) => type.startsWith('process.'))).toMatchObject([
    { type: 'process.started', id: 1, command: 'echo oops; exit 3' },
    { type: 'process.ended', id: 1, exitCode: 3 },
    { id: 2 },
    { id: 2, exitCode: 0 },
  ]);
});

test('an hour of waits is twelve calls and no loop, and the process outlives the run', async () => {
  const waits = Array(12).fill(act(1, 'wait', { timeout_seconds: 300 }));
  const p = await inProcess({ script: [start('echo $$ >pid; sleep 600'), ...waits, 'Done.'] });
  const { agent, events } = await p.open();
  // Only a wait sets a timer of this length.
  const { timer } = p.clock;
  p.clock.timer = (ms, onDue) => {
    if (ms === 300_000 && events().at(-1).type !== 'context.pressure') {
      setImmediate(() => p.clock.advance(ms));
    }
    return timer(ms, onDue);
  };
  expect((await agent.run('go')).reason).toBe('done');
  expect([events('loop.detected'), p.server.requests.length]).toEqual([[], 14]);

  const pid = await waitFor(() => Number(p.read('pid')));
  expect(isRunning(pid)).toBe(true);
  await agent.close();
  expect([isRunning(pid), events('process.ended')]).toMatchObject([false, [{ id: 1 }]]);
});

test('after a kill, the model hears that its processes are gone, and ids count on', async () => {
  const p = await project({
    script: [start('sleep 600'), bash(gate('never')), act(1, 'output'), start('true'), 'Done.'],
  });
  const first = p.start(['run', '--yes', '--json', 'go']);
  await first.next('tool.started', ({ step }) => step === 2);
  first.child.kill('SIGKILL');
  await first.exited;

  const { events } = await p.run('--continue');
  expect(notesIn(p.server.requests[2])).toEqual([expect.stringMatching(/1 \(sleep 600\) is gone/)]);
  expect(promptOf(p.server.requests.at(-1))).toMatch(/1 ended when Longhaul[^]*Started process 2/);
  expect(events('process.ended')[0]).toMatchObject({ id: 1 });
});

test('the temporary file of a write that was killed is gone after a resume', async () => {
  const p = await inProcess({
    script: [call('Write', { file_path: 'sub/a', content: 'new' }), 'Done.', 'Done.'],
  });
  await p.run('go');
  // The log and the folder as a kill between the draft and its rename leaves them.
  const lines = readFileSync(p.logFile(), 'utf8').split(/(?<=\n)/);
  const cut = lines.findIndex((line) => line.includes('"tool.started"')) + 1;
  writeFileSync(p.logFile(), lines.slice(0, cut).join(''));
  mkdirSync(p.path('sub'), { recursive: true });
  p.write(`sub/.longhaul-${crypto.randomUUID()}.tmp`, 'ne');
  p.write('sub/.longhaul-mine.tmp');

  await p.run('--continue');
  expect(readdirSync(p.path('sub'))).toEqual(['.longhaul-mine.tmp', 'a']);
});

test('what is typed at a background shell is judged as a command', async () => {
  const type = (text) => act(1, 'input', { text, pattern: 'ok' });
  const p = await inProcess({
    files: { kept: '' },
    config: '[permissions]\nallow = ["bash(sh)"]\ndeny = ["bash(rm *)"]',
    script: [start('sh'), type('rm kept'), type('touch new'), type('echo ok'), 'Done.'],
  });
  await (await p.open({ yes: false })).agent.run('go');
  expect(resultsIn(p.server.requests.at(-1)).slice(1)).toEqual([
    expect.stringMatching(/^Denied.*rm \*/),
    expect.stringMatching(/needs permission/),
    expect.stringMatching(/^ok\n/),
  ]);
  expect([p.has('kept'), p.has('new')]).toEqual([true, false]);
});

inSandbox('--auto', () => {
  test('a background server is reached, written to, held within bounds and stopped', async () => {
    const server = `const server = require('http').createServer((_, it) => it.end('hello'));
      server.listen(0, '127.0.0.1', () => {
        require('fs').writeFileSync('port', String(server.address().port));
        console.log('ready');
      });
      process.stdin.on('data', (line) => console.log('heard ' + line));`;
    const fetch = bash('curl -s 127.0.0.1:$(cat port)');
    const p = await project({
      files: { 'server.cjs': server },
      script: [
        start('touch ~/out; node server.cjs'),
        act(1, 'wait', { pattern: 'ready' }),
        fetch,
        act(1, 'input', { text: 'this', pattern: 'heard' }),
        act(1, 'stop'),
        fetch,
        bash('rg -c heard server.cjs; sleep 600 &'),
        act(2, 'stop'),
        'Done.',
      ],
    });
    await p.start(['run', 'go', '--auto']).exited;
    expect(resultsIn(p.server.requests.at(-1)).slice(1)).toEqual(
      [
        /ready\n\[.*\/out: .*`\[sandbox\] write`/,
        /^hello$/,
        /^heard this/,
        /was stopped/,
        /Exit code 7/,
        /^1\b/,
        /Process 2 was stopped/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });
});
