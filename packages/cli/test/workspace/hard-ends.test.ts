import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { scratchDir, waitFor } from '@longhaul/testkit';
import { buildSync } from 'esbuild';
import { isRunning } from '../support/processes.js';
import { project } from '../support/project.js';
import { scratch } from './scratch.js';

const entryPoints = [fileURLToPath(new URL('host.ts', import.meta.url))];
/** Where it finds the packages that it imports. */
const HOST = join(entryPoints[0], '../../../../../node_modules/.cache/longhaul/host.mjs');
buildSync({ entryPoints, outfile: HOST, bundle: true, packages: 'external', format: 'esm' });

const bash = (command: string) => ({ name: 'bash', args: { command } });

function host(cwd: string, calls: object[], setUp = ':') {
  const node = [process.execPath, HOST, cwd, JSON.stringify(calls)];
  return spawn('sh', ['-c', `${setUp}; exec "$@"`, 'sh', ...node], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
}

test('after kill -9, servers, the running tool and those that ignore SIGTERM all end', async () => {
  const { cwd, read } = scratch();
  // Job control puts a process in a group of its own, as `timeout` does.
  const ownGroup = process.platform === 'linux' ? 'set -m;' : '';
  const longhaul = host(cwd, [
    bash('sleep 600 & echo $! >> pids'),
    bash(`${ownGroup} sleep 600 >/dev/null 2>&1 & echo $! >> pids`),
    bash(`trap '' TERM; sleep 600 & echo $! >> pids; echo $$ >> pids; wait`),
  ]);
  const pids = () => read('pids').trim().split('\n').map(Number);
  await waitFor(() => pids().length === 4);
  expect(pids().every(isRunning)).toBe(true);
  longhaul.kill('SIGKILL');
  await waitFor(() => !pids().some(isRunning));
});

test('a kill -9 in the instant after a command is started leaves nothing either', async () => {
  const { cwd } = scratch();
  const pid = Number(await text(host(cwd, []).stdout));
  await waitFor(() => !isRunning(pid));
});

test('a server left running neither keeps Longhaul from exiting nor outlives it', async () => {
  const { cwd } = scratch();
  const { output } = JSON.parse(await text(host(cwd, [bash('sleep 600 & echo $!')]).stdout));
  await waitFor(() => !isRunning(parseInt(output)));
});

test('a run that ends by itself leaves the watchdog nothing to kill', async () => {
  // It sleeps between its two signals.
  const bin = scratchDir();
  writeFileSync(join(bin, 'sleep'), `#!/bin/sh\n: > ${bin}/slept`, { mode: 0o755 });
  let watchdog;
  const p = await project({
    env: { PATH: `${bin}:${process.env.PATH}` },
    script(_, i) {
      if (i === 0) return { calls: [bash('echo new > a')] };
      watchdog = Number(execFileSync('pgrep', ['-P', `${run.child.pid}`, '-f', 'watchdog$']));
      return 'Done.';
    },
  });
  const run = p.start(['run', 'Work', '--yes']);
  expect((await run.exited).code).toBe(0);
  await waitFor(() => !isRunning(watchdog));
  expect(existsSync(join(bin, 'slept'))).toBe(false);
});

test('when the disk takes no more, the old file stays whole and no scrap is left', async () => {
  const { cwd, root, read } = scratch({ a: 'old' });
  const write = { name: 'write_file', args: { path: 'a', content: 'x'.repeat(50_000) } };
  const limit = 'ulimit -f 16';
  const lines = await text(host(cwd, [write, bash('seq 50000')], limit).stdout);
  const [written, printed] = lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).output);
  expect(written).toBe('Cannot write a: the file would be larger than the system allows.');
  expect([read('a'), readdirSync(cwd)]).toEqual(['old', ['a']]);
  expect(printed).toMatch(/could not be saved[^]*\n50000$/);
  expect(readdirSync(join(root, 'session/outputs'))).toEqual([]);
});

test('a command that finishes while Longhaul is stopped has not timed out', async () => {
  const { cwd, read, write } = scratch();
  const command = 'echo >started; until [ -e go ]; do sleep 0.02; done; echo done';
  const longhaul = host(cwd, [{ name: 'bash', args: { command, timeout_seconds: 2 } }]);
  await waitFor(() => read('started'));
  longhaul.kill('SIGSTOP');
  write('go', '');
  await sleep(2500);
  longhaul.kill('SIGCONT');
  expect(JSON.parse(await text(longhaul.stdout)).output).toBe('done');
});
