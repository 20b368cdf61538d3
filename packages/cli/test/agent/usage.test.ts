import { expect, test } from '@jest/globals';
import { readdirSync, readFileSync } from 'node:fs';
import { project } from '../support/project.js';

test('--version and --help', async () => {
  const p = await project();
  const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url)));
  expect(await p.longhaul('--version')).toMatchObject({ code: 0, stdout: `${version}\n` });
  expect((await p.longhaul('--help')).stdout).toMatch(/Examples:\n {2}longhaul demo/);
});

test.each([
  [['sesions'], 'Did you mean "sessions"?'],
  [['rnu', 'fix the test'], 'Did you mean "run"?'],
  [['hello'], 'Unknown command "hello"'],
  [['fix the test'], 'longhaul run'],
  [['run', 'go', '--ye'], '--yes'],
  [['run', 'go', '--max-steps', 'many'], '--max-steps must be a whole number'],
  [['run', 'go', '--max-time', '90'], '--max-time must be a duration with its unit'],
  [['run', 'go', '--provider', 'olama'], 'Did you mean "ollama"?'],
  [['run', 'go', '--cwd', 'nowhere'], 'nowhere'],
  [['run', '--continue'], 'no session to continue'],
  [['run', '--session', '../x'], 'no session "../x"'],
  [['pause'], 'No run of this project is live'],
  [['send', 'only-an-id'], 'longhaul send ID "text"'],
])('%j is bad usage', async (args, complaint) => {
  const p = await project({ script: [] });
  const { code, stdout, stderr } = await p.longhaul(...args);
  expect({ code, stdout, sessions: p.ids() }).toEqual({ code: 2, stdout: '', sessions: [] });
  expect(stderr).toContain(complaint);
});

test('with no model, three lines say how to set one and offer the demo', async () => {
  const { code, stderr } = await (await project()).longhaul('run', 'go');
  expect([code, stderr.trim().split('\n').length]).toEqual([2, 3]);
  expect(stderr).toMatch(/--model[^]*config\.toml[^]*longhaul demo/);
});

test('a home that cannot be written gets an error that names the way out', async () => {
  const p = await project({ files: { file: '' }, script: [] });
  const env = { XDG_STATE_HOME: p.path('file/state') };
  const { code, stderr } = await p.start(['run', 'go'], { env }).exited;
  expect([code, stderr]).toEqual([1, expect.stringContaining('Set XDG_STATE_HOME')]);
});

test('the demo fixes its project, compacts, recovers from a loop and leaves nothing', async () => {
  const p = await project();
  const { code, events } = await p.start(['demo', '--json'], { env: { TMPDIR: p.cwd } }).exited;

  expect(code).toBe(0);
  expect(events('notice.raised')[0].message).toMatch(/built-in script/);
  expect(events('tool.failed')[0].output).toContain('FAIL');
  expect(events('tool.completed').at(-2).output).toContain('ok    a 10% discount');
  expect(events('plan.updated').at(-1).plan.at(-1).status).toBe('completed');
  expect(events().at(-1).report).toMatchObject({
    filesChanged: ['src/cart.js'],
    compactions: 1,
    loops: 1,
  });
  expect([readdirSync(p.cwd), readdirSync(p.home)]).toEqual([[], []]);
});

test('a task that begins with a dash is not taken for a flag', async () => {
  const p = await project({ script: ['Done.'] });
  await p.run('- fix a\n- fix b');
  expect(p.server.requests[0].messages[1].content).toBe('- fix a\n- fix b');
});
