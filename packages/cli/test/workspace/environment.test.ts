import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { finished } from '../../src/workspace/environment.js';
import { isRunning } from '../support/processes.js';
import { scratch } from './scratch.js';

function start(script: string, more = {}) {
  const { environment, cwd, env } = scratch().workspace;
  return environment.spawn({ argv: ['sh', '-c', script], cwd, env, ...more });
}

test('a process is written to, read and waited for', async () => {
  const child = start('tr a-z A-Z; echo done >&2; exit 3', { input: true });
  child.stdin?.end('hello');
  const outcome = await Promise.all([text(child.stdout), text(child.stderr), finished(child)]);
  expect(outcome).toEqual(['HELLO', 'done\n', 3]);
});

test('stopping a process ends what it started, even after it has exited', async () => {
  const child = start('sleep 600 & echo $!');
  const pid = Number(await once(child.stdout, 'data'));
  expect([await child.exited, isRunning(pid)]).toEqual([0, true]);
  await child.stop();
  expect(isRunning(pid)).toBe(false);
});

test.each([
  ['ENOENT', { cwd: '/no/such/folder' }],
  ['E2BIG', { env: { LONG: 'x'.repeat(3_000_000) } }],
])('a command that cannot start rejects with %s', async (code, more) => {
  const child = start('true', more);
  await expect(child.exited).rejects.toMatchObject({ code });
  expect(await text(child.stdout)).toBe('');
});
