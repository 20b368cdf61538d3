import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { isRunning } from '../support/processes.js';
import { call, project, promptOf } from '../support/project.js';
import { serveHttp, STDIO, TOKEN } from './servers.js';

const LOCAL = `
[mcp.local]
command = ${JSON.stringify(STDIO.command)}
args = ${JSON.stringify(STDIO.args)}
env = { PID_FILE = "pid" }
`;
const add = call('mcp__local__add', { a: 2, b: 3 });

test('a run uses both kinds of server, goes on past a broken one, and ends them', async () => {
  const http = await serveHttp();
  const { longhaul, server, read } = await project({
    config: `${LOCAL}
      [mcp.remote]
      url = "${http.config.url}"
      headers = { Authorization = "Bearer \${MY_TOKEN}" }
      [mcp.broken]
      command = "no-such-program"`,
    env: { MY_TOKEN: TOKEN.slice(7) },
    script: [add, call('mcp__remote__repeat', { text: TOKEN, times: 1 }), 'Done.'],
  });
  const { code, stdout, stderr } = await longhaul('run', 'Add up', '--yes').finally(http.close);
  expect([code, stdout]).toEqual([0, 'Done.\n']);
  expect(promptOf(server.requests[2])).toMatch(/\n5\n+Bearer \[redacted\]$/);
  expect(stderr).toMatch(/MCP server broken did not start/);
  expect(stderr).not.toMatch(/noise|ready/);
  expect(isRunning(Number(read('pid')))).toBe(false);
});

test('their tools need permission like any other', async () => {
  const { longhaul, server } = await project({
    config: `${LOCAL}\n[permissions]\nallow = ["mcp__local__add"]`,
    script: [add, call('mcp__local__repeat', { text: 'ab', times: 3 }), 'Done.'],
  });
  await longhaul('run', 'Add up');
  const results = server.requests[2].messages.filter(({ role }) => role === 'tool');
  expect(results.map(({ content }) => content)).toEqual([
    '5',
    expect.stringMatching(/permi|approv/i),
  ]);
});

test('the loop guard stops a run that keeps calling one', async () => {
  const { run } = await project({ config: LOCAL, script: () => call('mcp__local__refuse') });
  expect((await run('Go')).code).toBe(3);
});

test('their results are compacted', async () => {
  const { run, server } = await project({
    config: LOCAL,
    contextWindow: 8000,
    script: (_, step) =>
      step < 12 ? call('mcp__local__repeat', { text: `word${step} `, times: 400 + step }) : 'Done.',
  });
  const { code, events } = await run('Go');
  expect([code, server.refused]).toEqual([0, []]);
  expect(events('context.compacted')).not.toEqual([]);
});

test('a server that dies is reported, and the run goes on', async () => {
  const { run } = await project({ config: LOCAL, script: [call('mcp__local__crash'), 'Done.'] });
  const { code, events } = await run('Go');
  expect(code).toBe(0);
  expect(JSON.stringify(events('notice.raised'))).toMatch(/local stopped: it exited with code 7/);
});

test('a server ends after a kill -9, though it outlasts its input', async () => {
  const { start, read } = await project({ config: LOCAL, script: [call('mcp__local__hang')] });
  const running = start(['run', 'Go', '--yes', '--json']);
  await running.next('tool.output');
  const pid = Number(read('pid'));
  expect(isRunning(pid)).toBe(true);
  running.child.kill('SIGKILL');
  await waitFor(() => !isRunning(pid));
});
