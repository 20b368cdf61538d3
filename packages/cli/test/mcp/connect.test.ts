import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { afterTest, listen, waitFor } from '@longhaul/testkit';
import { systemClock } from '../../src/base/clock.js';
import { connectServers } from '../../src/features/mcp/connect.js';
import type { ServerConfig } from '../../src/features/mcp/link.js';
import { toolName } from '../../src/features/mcp/names.js';
import { manualClock } from '../support/in-process.js';
import { isRunning } from '../support/processes.js';
import { KEY, savedPath, scratch } from '../workspace/scratch.js';
import { NEWER_STDIO, serveHttp, serveNewerHttp, STDIO, TOKEN } from './servers.js';

const closing = (thing) => (afterTest(() => thing.close()), thing);

async function connect(
  servers: Record<string, ServerConfig>,
  { signal = new AbortController().signal, ...options } = {},
) {
  const { workspace, cwd, read } = scratch();
  const notices: string[] = [];
  const { tools, close } = closing(
    await connectServers(servers, {
      cwd,
      env: { PATH: process.env.PATH, SHARED: 'yes' },
      variables: { TOKEN: TOKEN.slice(7) },
      signal,
      clock: systemClock,
      isSandboxed: () => false,
      isDenied: () => false,
      fit: (text) => workspace.fit(text),
      onNotice: (notice) => notices.push(notice),
      ...options,
    }),
  );
  const call = async (name: string, args: unknown = {}, context = {}) =>
    tools
      .find(({ definition }) => definition.function.name === `mcp__${name}`)
      ?.run(args, { signal, ...context });
  return { tools, close, notices, call, cwd, read };
}

test.each([
  ['stdio', async () => STDIO],
  ['HTTP', async () => closing(await serveHttp()).config],
])('lists and calls tools over %s', async (_, serve) => {
  const { tools, call, notices, close } = await connect({ s: await serve() });
  expect(tools[0].definition.function).toMatchObject({
    name: 'mcp__s__add',
    description: 'The add tool.',
    parameters: {
      type: 'object',
      properties: { a: { type: 'number' }, b: { type: 'number' } },
      required: ['a', 'b'],
    },
  });
  expect(await call('s__add', { a: 2, b: 3 })).toEqual({ output: '5', summary: '5' });
  expect(await call('s__add', { a: 'x' })).toMatchObject({ isError: true });
  expect((await call('s__add', [1]))?.output).toMatch(/expected an object/);
  expect(await call('s__refuse')).toMatchObject({ output: 'Not today.', isError: true });
  expect((await call('s__mixed'))?.output).toBe(
    '[image/png image, not shown]\ninside\n[b: file:///b]\n{"count":3}',
  );
  const long = await call('s__repeat', { text: `${KEY}é\n`, times: 50_000 });
  expect(readFileSync(savedPath(long?.output ?? ''), 'utf8')).toBe('[redacted]é\n'.repeat(50_000));

  await close();
  expect((await call('s__add', { a: 2, b: 3 }))?.output).toMatch(/closed/);
  expect(notices).toEqual([]);
});

test('a stdio server runs in the working folder with the given environment, until closed', async () => {
  const { call, cwd, read, close } = await connect({ s: { ...STDIO, env: { PID_FILE: 'pid' } } });
  const where = JSON.parse((await call('s__where'))?.output ?? '');
  expect(where).toMatchObject({ cwd, env: { SHARED: 'yes', PID_FILE: 'pid' } });
  expect(where.env).not.toHaveProperty('JEST_WORKER_ID');
  await close();
  expect(isRunning(Number(read('pid')))).toBe(false);
});

test('each server that fails to start is reported with its cause, and the others serve', async () => {
  const good = closing(await serveHttp()).config;
  const mute = closing(await listen(() => {}));
  const page = closing(await listen((_, response) => response.end('<html>')));
  const dropping = closing(await listen((request) => request.socket.destroy()));
  const { notices, call } = await connect({
    absent: { command: 'no-such-program' },
    broken: { command: process.execPath, args: ['-e', 'throw new Error("no database")'] },
    dropping: { url: dropping.origin },
    good,
    locked: { url: good.url },
    malformed: { url: 'no address' },
    mute: { url: mute.origin, timeout_seconds: 0.2 },
    page: { url: page.origin },
    unset: { ...STDIO, env: { A: '${ABSENT}' } },
    silent: { command: 'sleep', args: ['600'], timeout_seconds: 0.2 },
  });
  expect(notices.sort()).toEqual(
    [
      /^MCP server absent did not start: .*no-such-program.*not found$/,
      /broken did not start: it exited with code 1: Error: no database$/,
      /dropping did not start: .*(closed|ECONNRESET)/,
      /locked did not start: HTTP 401: .*Who are you/,
      /malformed did not start: .*Invalid URL/,
      /mute did not start: no answer within 200ms$/,
      /page did not start: [^-]*content type/,
      /silent did not start: no answer within 200ms$/,
      /unset did not start: .*variable ABSENT, which is not set$/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect((await call('good__add', { a: 1, b: 1 }))?.output).toBe('2');
});

test('an interrupt ends the wait for a server to start, quietly', async () => {
  const abort = new AbortController();
  const { origin } = closing(await listen(() => abort.abort()));
  const { tools, notices } = await connect(
    { s: { url: origin, timeout_seconds: 600 } },
    { signal: abort.signal },
  );
  expect([tools, notices]).toEqual([[], []]);
});

test.each([
  ['stdio', async () => NEWER_STDIO],
  ['HTTP', async () => closing(await serveNewerHttp()).config],
])('a server that speaks only revision 2026-07-28 is used over %s', async (_, serve) => {
  const { call, notices } = await connect({ s: await serve() });
  // Over HTTP, the server refuses this call unless the argument is in a header too.
  expect((await call('s__greet', { region: 'north' }))?.output).toBe('Hello, north');
  expect((await call('s__primes'))?.output).toBe('Found three.\n[2,3,5]');
  expect(notices).toEqual([]);
});

test('variables are filled into the environment and the headers', async () => {
  const { url } = closing(await serveHttp()).config;
  const { call } = await connect({
    far: { url, headers: { Authorization: 'Bearer ${TOKEN}' } },
    near: { ...STDIO, env: { MIXED: '${env:TOKEN} ${ABSENT:-else} $TOKEN' } },
  });
  expect((await call('far__add', { a: 1, b: 1 }))?.output).toBe('2');
  const { env } = JSON.parse((await call('near__where'))?.output ?? '');
  expect(env.MIXED).toBe(`${TOKEN.slice(7)} else $TOKEN`);
});

test('a server that dies is restarted three times an hour, and its call is not repeated', async () => {
  const clock = manualClock();
  const { call, notices } = await connect({ s: STDIO }, { clock });
  const add = async () => (await call('s__add', { a: 1, b: 1 }))?.output;
  const why = 'it exited with code 7: Error: out of luck';
  for (let i = 0; i < 3; i++) {
    expect(await call('s__crash')).toMatchObject({
      output: `MCP server s failed: ${why}. The next call starts it anew.`,
      isError: true,
    });
    expect(await Promise.all([add(), add()])).toEqual(['2', '2']);
  }
  await call('s__crash');
  expect(await add()).toMatch(/out of luck. It is left alone, after 3 restarts/);
  expect(notices).toEqual(Array(4).fill(expect.stringContaining(`s stopped: ${why}`)));
  clock.advance(3600_000);
  expect(await add()).toBe('2');
});

test('the model hears of a death between calls, and a sandboxed run restarts nothing', async () => {
  let isSandboxed = false;
  const { call, notices, read } = await connect(
    { s: { ...STDIO, env: { PID_FILE: 'pid' } } },
    { isSandboxed: () => isSandboxed },
  );
  const addAfterKill = async () => {
    const { length } = notices;
    process.kill(Number(read('pid')), 'SIGKILL');
    await waitFor(() => notices[length]);
    return (await call('s__add', { a: 1, b: 1 }))?.output;
  };
  expect(await addAfterKill()).toMatch(/^2\n.*had stopped, and was started anew/);
  isSandboxed = true;
  expect(await addAfterKill()).toMatch(/SIGKILL.*not restarted under --auto/);
});

test('a call that hangs is cancelled and reported, and the server is still used', async () => {
  let cancelled = false;
  const { config } = closing(await serveHttp({ onCancel: () => (cancelled = true) }));
  const limited: ServerConfig = { ...config };
  const { call, notices } = await connect({ s: limited });
  limited.timeout_seconds = 0.3;
  expect((await call('s__hang'))?.output).toBe('MCP server s failed: no answer within 300ms');
  expect(notices).toEqual(['MCP server s failed: no answer within 300ms']);
  await waitFor(() => cancelled);
  limited.timeout_seconds = 60;
  expect((await call('s__add', { a: 1, b: 1 }))?.output).toBe('2');
});

test("a call's time limit runs on the clock that stands still in sleep", async () => {
  const clock = manualClock();
  const { config } = closing(await serveHttp());
  const { call } = await connect({ s: { ...config, timeout_seconds: 600 } }, { clock });
  const onOutput = () => clock.advance(600_000);
  expect((await call('s__hang', {}, { onOutput }))?.output).toMatch(/no answer within 10m/);
});

test('progress is live output, and an interrupt ends the call', async () => {
  const { call, notices } = await connect({ s: closing(await serveHttp()).config });
  const abort = new AbortController();
  const onOutput = (text: string) => abort.abort(text);
  expect((await call('s__hang', {}, { signal: abort.signal, onOutput }))?.output).toBe(
    'Interrupted.',
  );
  expect([abort.signal.reason, notices]).toEqual(['working\n', []]);
});

test('an HTTP session that the server forgot is opened anew, and ended on close', async () => {
  const { config, sessions } = closing(await serveHttp());
  const { call, close } = await connect({ s: config });
  sessions.clear();
  const results = await Promise.all([1, 2].map((a) => call('s__add', { a, b: 1 })));
  expect(results.map((result) => result?.output)).toEqual(['2', '3']);
  expect(sessions.size).toBe(1);
  await close();
  await waitFor(() => sessions.size === 0);
});

test('an HTTP server that goes away is reported once', async () => {
  const server = await serveHttp();
  const { call, notices } = await connect({ s: server.config });
  await server.close();
  expect((await call('s__add'))?.isError).toBe(true);
  expect((await call('s__add'))?.isError).toBe(true);
  expect(notices).toEqual([expect.stringMatching(/^MCP server s failed: /)]);
});

test('names are valid for providers, and never the same for two tools', () => {
  const taken = new Set<string>();
  const long = 'x'.repeat(80);
  const pairs = [
    ['a', 'b__c'],
    ['a__b', 'c'],
    ['é', 'a.b'],
    ['è', 'a/b'],
    ['s', `${long}1`],
    ['s', `${long}2`],
  ];
  for (const [server, tool] of pairs) taken.add(toolName(server, tool, taken));
  expect([...taken]).toEqual(pairs.map(() => expect.stringMatching(/^mcp__[\w-]{1,59}$/)));
  expect(taken).toContain('mcp__a__b__c');
});
