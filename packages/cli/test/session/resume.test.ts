import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import {
  appendFileSync,
  existsSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { isRunning } from '../support/processes.js';
import { bash, project, promptOf } from '../support/project.js';

const HANG = 'echo $$ > pid; sleep 600';
const pidIn = (p) => waitFor(() => Number(p.read('pid')));

test("the log is versioned, its owner's alone, and holds no deltas", async () => {
  const p = await project({ script: [bash('echo hi'), 'Done.'] });
  const { events } = await p.run('go');

  expect(p.log()[0]).toMatchObject({ type: 'log.opened', version: 1 });
  expect(statSync(p.logFile()).mode & 0o777).toBe(0o600);
  expect(statSync(dirname(p.logFile())).mode & 0o777).toBe(0o700);
  const lasting = events().filter(({ type }) => !/\.(delta|output)$/.test(type));
  const logged = p.log().filter(({ type }) => !/^(log|history|guard|compactor)\./.test(type));
  expect(logged).toEqual(lasting);
});

test('--continue takes the latest session and --session a named one', async () => {
  const p = await project({ script: () => 'Done.' });
  const [{ id }] = (await p.run('first task')).events('session.created');
  await p.run('second task');
  await p.run('--continue', 'more');
  await p.start(['run', '--session', id.slice(0, 6), 'again'], { cwd: p.home }).exited;

  const said = ({ messages }) => messages.slice(1).map(({ content }) => content);
  expect(p.server.requests.slice(2).map(said)).toEqual([
    ['second task', 'Done.', 'more'],
    ['first task', 'Done.', 'again'],
  ]);
  expect(p.log(id).findLast(({ cwd }) => cwd).cwd).toBe(p.cwd);
});

test('resuming a finished session with nothing new repeats the answer and asks nothing', async () => {
  const p = await project({ script: ['Done.'] });
  await p.run('go');
  const again = await p.start(['run', '--continue'], { input: null }).exited;
  expect([again.code, again.stdout, p.server.requests.length]).toEqual([0, 'Done.\n', 1]);
});

test('after kill -9 in a tool, its processes end and the call is marked interrupted', async () => {
  const calls = [bash(HANG), bash('touch never')].flatMap((turn) => turn.calls);
  const p = await project({ script: [bash('echo kept'), { calls }, 'Done.'] });
  const run = p.start(['run', 'go', '--yes']);
  const pid = await pidIn(p);
  run.child.kill('SIGKILL');
  await waitFor(() => !isRunning(pid));
  expect((await p.longhaul('sessions')).stdout).toMatch(/killed/);

  const { code } = await p.run('--continue');
  const results = p.server.requests.at(-1).messages.filter(({ role }) => role === 'tool');
  expect([code, p.server.refused, p.has('never')]).toEqual([0, [], false]);
  expect(results.map(({ content }) => content.split(':')[0])).toEqual([
    'kept',
    'Interrupted',
    'Interrupted',
  ]);
});

test('a torn last line loses no finished step, and the log is not rewritten', async () => {
  const p = await project({ script: [bash('echo kept'), 'Done.', 'Again.'] });
  await p.run('go', '--max-steps', '1');
  appendFileSync(p.logFile(), '{"type":"history.reply","message":{"ro');
  const before = readFileSync(p.logFile(), 'utf8');
  await p.run('--continue');
  const { code, events } = await p.run('--continue', 'more');

  expect([code, events('notice.raised')]).toEqual([0, []]);
  expect(promptOf(p.server.requests.at(-1))).toMatch(/kept\nDone\.\nmore$/);
  expect(readFileSync(p.logFile(), 'utf8').startsWith(before)).toBe(true);
});

test('a damaged line in the middle is reported, and the rest is used', async () => {
  const p = await project({ script: [bash('echo lost'), bash('echo kept'), 'Done.'] });
  await p.run('go', '--max-steps', '2');
  const log = readFileSync(p.logFile(), 'utf8');
  writeFileSync(p.logFile(), log.replace('{"type":"tool.completed"', '\0\0'));
  const { code, events } = await p.run('--continue');

  expect([code, p.server.refused]).toEqual([0, []]);
  expect(events('notice.raised')[0].message).toMatch(/1 damaged line/);
  expect(p.server.requests.at(-1).messages.at(-1).content).toBe('kept');
});

test('a log from a later release is refused, not misread', async () => {
  const p = await project({ script: ['Done.'] });
  await p.run('go');
  writeFileSync(
    p.logFile(),
    readFileSync(p.logFile(), 'utf8').replace('"version":1', '"version":9'),
  );
  expect(await p.run('--continue')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Upgrade/),
  });
});

test('two processes cannot write one session, and a live one cannot be deleted', async () => {
  const p = await project({ script: ['Done.', bash(HANG)] });
  await p.run('go');
  const rivals = [1, 2, 3].map(() => p.start(['run', '--continue', '--yes', 'more']));
  await pidIn(p);
  await waitFor(() => rivals.filter(({ code }) => code === 2).length === 2);

  const winner = rivals.find(({ code }) => code === undefined);
  const refusal = await p.longhaul('sessions', 'delete', p.ids()[0]);
  expect(refusal.stderr).toContain(`in use by process ${winner.child.pid}`);
  expect(p.log().filter(({ type }) => type === 'message.added')).toHaveLength(2);
});

test('sessions are exported as OpenAI messages, and old ones deleted with their outputs', async () => {
  const p = await project({ script: [bash('seq 100000'), 'Done.', 'Done.'] });
  await p.run('old task');
  const [old] = p.ids();
  const outputs = join(dirname(p.logFile(old)), 'outputs');
  await p.run('new task');

  const exported = JSON.parse((await p.longhaul('sessions', 'export', old)).stdout);
  expect(exported).toEqual([
    ...p.server.requests[1].messages,
    { role: 'assistant', content: 'Done.' },
  ]);
  expect(existsSync(outputs)).toBe(true);

  utimesSync(p.logFile(old), 0, 0);
  await p.longhaul('sessions', 'delete', '--older-than', '30d');
  expect(existsSync(outputs)).toBe(false);
  const listed = JSON.parse((await p.longhaul('sessions', '--json')).stdout);
  expect(listed).toMatchObject([{ task: 'new task', status: 'done', live: false, steps: 1 }]);
});

test('a resume keeps the system prompt, unless the folder or AGENTS.md has changed', async () => {
  const p = await project({ script: () => 'Done.', files: { 'moved/AGENTS.md': 'Use tabs.' } });
  await p.run('go');
  await p.run('--continue', 'more');
  await p.run('--session', p.ids()[0], '--cwd', 'moved', 'again');

  const [first, same, moved] = p.server.requests.map(({ messages }) => messages[0].content);
  expect(same).toBe(first);
  expect(moved).toContain(`Working folder: ${p.path('moved')} `);
  expect(moved).toContain('Use tabs.');
});
