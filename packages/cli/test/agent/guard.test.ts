import { expect, test } from '@jest/globals';
import { longTask } from '../support/long-task.js';
import { project } from '../support/in-process.js';
import { bash, call, promptOf } from '../support/project.js';

const files = { 'a.txt': 'a\n', 'b.txt': 'b\n' };

test.each([
  ['one call', 7, () => bash('cat a.txt')],
  ['two alternating calls', 13, (_, i) => call('read_file', { path: i % 2 ? 'a.txt' : 'b.txt' })],
  ['one error under changing arguments', 12, (_, i) => bash(`no-such-tool --try ${i}`)],
  ['an unknown tool', 7, () => call('shell')],
])('%s, for ever, is stopped within %i model calls', async (_, limit, script) => {
  const p = await project({ files, script });
  const { code, events } = await p.run('go');

  expect([code, events().at(-1).reason, events().at(-1).report.loops]).toEqual([3, 'loop', 1]);
  expect(p.server.requests.length).toBeLessThanOrEqual(limit);
  expect(events('loop.detected')[0].status).toBe('suspicious');
  expect(p.server.refused).toEqual([]);
});

test.each([
  ['layered', 'in a window that it keeps filling'],
  ['loop-slice', 'where the model never sees its earlier tries'],
])('under %s, a call with a long result is stopped too, %s', async (strategy) => {
  const p = await project({
    files: longTask(0).files,
    contextWindow: 4000,
    config: `[behavior]\ncompaction_strategy = "${strategy}"`,
    script: () => bash('sh report.sh 1'),
  });
  const { code, events } = await p.run('go', '--max-steps', '30');
  expect(code).toBe(3);
  expect(events().at(-1).report.steps).toBeLessThanOrEqual(7);
});

test('an approved search outside the workspace shows its matches, but not those in .env', async () => {
  const p = await project({
    files: { 'app/a': '', 'lib/code.js': 'TOKEN in code\n', 'lib/.env': 'TOKEN=hidden\n' },
    script: [call('grep', { pattern: 'TOKEN', path: '../lib' }), 'Done.'],
  });
  const [{ output }] = (await p.run('go', '--cwd', 'app')).events('tool.completed');
  expect(output).toContain('TOKEN in code');
  expect(output).not.toContain('hidden');
});

test('a stop prints the evidence, and the session can be resumed', async () => {
  const p = await project({
    files,
    script: (request) => (promptOf(request).includes('Try b') ? 'Done.' : bash('cat a.txt')),
  });
  const stopped = await p.longhaul('run', 'go');
  expect(stopped.stderr).toMatch(/Stopped in a loop[^]*cat a\.txt[^]*--session/);
  expect((await p.run('--continue', 'Try b instead')).code).toBe(0);
  expect(p.server.refused).toEqual([]);
});

test('after a skip, another call runs', async () => {
  const p = await project({
    files,
    script: [...Array(4).fill(bash('cat a.txt')), bash('cat b.txt'), 'Done.'],
  });
  const { code, events } = await p.run('go');
  expect([code, events('tool.failed')[0].reason]).toEqual([0, 'skipped']);
  expect(events('tool.completed').at(-1).output).toBe('b');
});

test('a stream that repeats without end is cut, and then the run is stopped', async () => {
  const reasoning = 'I should check the file again. '.repeat(500);
  const p = await project({ script: () => ({ reasoning, stall: true }) });
  const { code, events } = await p.run('go');

  expect([code, p.server.requests.length]).toEqual([3, 4]);
  expect(events('loop.detected')[0].kind).toBe('text-repeat');
  expect(promptOf(p.server.requests.at(-1))).not.toContain('check the file again');
});

test('with nobody to ask, a change is skipped at once, naming the rule that would allow it', async () => {
  const p = await project({ files, script: [bash('touch made'), bash('cat a.txt'), 'Done.'] });
  const { code, events } = await p.start(['run', 'go', '--json'], { input: null }).exited;

  expect([code, p.has('made')]).toEqual([0, false]);
  expect(events('tool.failed')[0].output).toMatch(/bash\(touch/);
  expect(events('tool.completed')[0].output).toBe('a');
});

test('--yes never overrides a deny, and a denial skips only that call', async () => {
  const calls = [bash('CI=1 touch denied'), bash('mkdir fine')].flatMap((turn) => turn.calls);
  const p = await project({
    files: { '.longhaul.toml': '[permissions]\ndeny = ["bash(touch *)"]' },
    script: [{ calls }, 'Done.'],
  });
  const { code } = await p.run('go');
  expect([code, p.has('denied'), p.has('fine')]).toEqual([0, false, true]);
});

test('grep leaves .env out, and a saved output can be read', async () => {
  const p = await project({
    files: { '.env': 'TOKEN=hidden\n', '.env.example': 'TOKEN=example\n' },
    config: '[permissions]\nallow = ["bash(seq *)"]',
    script: ({ messages }, i) =>
      [
        call('grep', { pattern: 'TOKEN' }),
        bash('seq 100000'),
        call('read_file', { path: /\/\S*outputs\/[\w.-]*\w/.exec(messages.at(-1).content)?.[0] }),
      ][i] ?? 'Done.',
  });
  const { events } = await p.longhaul('run', 'go', '--json');

  expect(events('tool.failed')).toEqual([]);
  expect(events('tool.completed')[0].output).toContain('TOKEN=example');
  expect(events('tool.completed')[0].output).not.toContain('hidden');
});
