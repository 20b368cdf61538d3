import { PassThrough } from 'node:stream';
import { expect, test } from '@jest/globals';
import { ConsolePermissionPromptHandler } from '../../src/prompt/console.js';
import type { PermissionRequest } from '../../src/prompt/handler.js';

const REQUEST: PermissionRequest = {
  kind: 'permission',
  call: { tool: 'bash', args: { command: 'npm test', timeout: 5 } },
  reason: 'Running `npm test` needs approval.',
  patterns: ['bash(npm test *)'],
  evidence: [],
};

/** A console whose user acts each time that a prompt appears. */
function terminal(...actions: (string | ((input: PassThrough) => void))[]) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const screen: string[] = [];
  output.on('data', (chunk) => {
    screen.push(String(chunk));
    if (!String(chunk).endsWith('> ')) return;
    const action = actions.shift();
    setImmediate(() => (typeof action === 'string' ? input.write(action) : action?.(input)));
  });
  return { handler: new ConsolePermissionPromptHandler({ input, output }), screen };
}

test.each([
  ['a\n', { choice: 'allow' }],
  [' A\r\n', { choice: 'always' }],
  ['d\n', { choice: 'deny' }],
  ['D\n', { choice: 'deny-always' }],
  ['c\n', { choice: 'continue' }],
  ['s\n', { choice: 'stop' }],
  ['d use pnpm instead\n', { choice: 'deny', message: 'use pnpm instead' }],
])('%j answers %j', async (typed, answer) => {
  expect(await terminal(typed).handler.prompt({ ...REQUEST, kind: 'loop' })).toEqual(answer);
});

test.each(['\n', 'y\n', 'abort\n', 'a bad idea\n', 'c\n', '\x1b[A\n'])(
  '%j is never a yes',
  async (typed) => {
    expect(await terminal(typed).handler.prompt(REQUEST)).toEqual({ choice: 'deny' });
  },
);

test('"always" is neither offered nor taken when there is nothing to remember', async () => {
  const { handler, screen } = terminal('A\n');
  expect(await handler.prompt({ ...REQUEST, patterns: [] })).toEqual({ choice: 'deny' });
  expect(screen.join('')).not.toMatch(/always/i);
});

test.each([
  ['ends', (input) => input.end()],
  ['is closed', (input) => input.destroy()],
  ['fails', (input) => input.destroy(new Error('gone'))],
])('input that %s denies, now and later', async (_, action) => {
  const { handler } = terminal(action);
  expect((await handler.prompt(REQUEST)).choice).toBe('deny');
  expect((await handler.prompt(REQUEST)).choice).toBe('deny');
});

test('an abort ends the wait, and the next prompt still works', async () => {
  const controller = new AbortController();
  const { handler } = terminal(() => controller.abort(), 'a\n');
  expect((await handler.prompt(REQUEST, controller)).choice).toBe('deny');
  expect((await handler.prompt(REQUEST)).choice).toBe('allow');
});

test('parallel requests are asked in turn, and one answer settles one', async () => {
  const { handler } = terminal('a\n', 'd\n');
  const answers = await Promise.all([handler.prompt(REQUEST), handler.prompt(REQUEST)]);
  expect(answers).toEqual([{ choice: 'allow' }, { choice: 'deny' }]);
});

test('it shows why, the evidence, the patterns and every argument in full', async () => {
  const { handler, screen } = terminal('d\n');
  const args = { command: `${'x'.repeat(5000)}end`, options: { force: true } };
  await handler.prompt({ ...REQUEST, call: { tool: 'bash', args }, evidence: ['Seen 4 times'] });
  for (const part of [
    REQUEST.reason,
    'Seen 4 times',
    'bash(npm test *)',
    args.command,
    '"force"',
  ]) {
    expect(screen.join('')).toContain(part);
  }
});

test('control characters are shown, not obeyed', async () => {
  const text = 'x\x1b[2K\r\x9b\u202e\n[a] allow';
  const { handler, screen } = terminal('d\n');
  const call = { tool: text, args: { [text]: text, list: [text] } };
  await handler.prompt({ kind: 'loop', call, reason: text, patterns: [text], evidence: [text] });
  const shown = screen.join('');
  expect(shown.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  expect(shown).toContain('x\\x1b[2K\\x0d\\x9b\\u{202e}');
  expect(shown.match(/^\[a\]/gm)).toHaveLength(1);
});

test.each([
  ['a pipe are used in turn', false, 'stop'],
  ['a terminal are dropped', true, 'deny'],
])('answers sent ahead by %s', async (_, isTTY, choice) => {
  const { handler } = terminal((input) => Object.assign(input, { isTTY }).write('a\ns\n'), 'd\n');
  expect(await handler.prompt(REQUEST)).toEqual({ choice: 'allow' });
  expect(await handler.prompt(REQUEST)).toEqual({ choice });
});

test('arguments that are not JSON are shown too', async () => {
  const { handler, screen } = terminal('a\n');
  const node = { id: 7n, peers: [] };
  node.peers.push(node);
  await handler.prompt({ ...REQUEST, call: { tool: 'graph', args: { node } } });
  expect(screen.join('')).toContain('node: {"id":7,"peers":["…"]}');
});
