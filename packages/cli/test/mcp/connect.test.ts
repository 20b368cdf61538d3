import { readFileSync } from 'node:fs';
import { afterEach, expect, test } from '@jest/globals';
import { listen, waitFor } from '@longhaul/testkit';
import { connectServers, type ServerConfig } from '../../src/features/mcp/connect.js';
import { toolName } from '../../src/features/mcp/names.js';
import { isRunning } from '../support/processes.js';
import { KEY, savedPath, scratch } from '../workspace/scratch.js';
import { serveHttp, STDIO } from './servers.js';

const open: { close(): Promise<void> }[] = [];
afterEach(async () => {
  for (const each of open.splice(0).reverse()) await each.close();
});
const closing = <T extends (typeof open)[0]>(thing: T) => (open.push(thing), thing);

async function connect(
  servers: Record<string, ServerConfig>,
  signal = new AbortController().signal,
) {
  const { workspace, cwd, read } = scratch();
  const notices: string[] = [];
  const { tools, close } = closing(
    await connectServers(servers, {
      cwd,
      env: { PATH: process.env.PATH, SHARED: 'yes' },
      signal,
      fit: (text) => workspace.fit(text),
      onNotice: (notice) => notices.push(notice),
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
  expect(tools[0].definition.function).toEqual({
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
  expect(readFileSync(savedPath(long?.output ?? ''), 'utf8')).toBe('[key]é\n'.repeat(50_000));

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
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect((await call('good__add', { a: 1, b: 1 }))?.output).toBe('2');
});

test('an interrupt ends the wait for a server to start, quietly', async () => {
  const abort = new AbortController();
  const { origin } = closing(await listen(() => abort.abort()));
  const { tools, notices } = await connect(
    { s: { url: origin, timeout_seconds: 600 } },
    abort.signal,
  );
  expect([tools, notices]).toEqual([[], []]);
});

test('a server that dies is reported once, and its tools say why they fail', async () => {
  const { call, notices } = await connect({ s: STDIO });
  const why = 'it exited with code 7: Error: out of luck';
  for (const name of ['s__crash', 's__add']) {
    expect(await call(name)).toMatchObject({
      output: `MCP server s failed: ${why}`,
      isError: true,
    });
  }
  expect(notices).toEqual([`MCP server s stopped: ${why}`]);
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
  expect((await call('s__add', { a: 1, b: 1 }))?.output).toBe('2');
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
