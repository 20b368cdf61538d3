import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { finished } from '../../src/workspace/environment.js';
import { inSandbox } from './available.js';
import { runningWith, sandboxed, uniqueSleep } from './sandboxed.js';

const installed = (name) => dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));

inSandbox('processes', () => {
  test('one is written to, read and waited for, and may fail to start', async () => {
    const { sandbox, project: cwd, env } = sandboxed();
    const argv = ['sh', '-c', 'tr a b; echo done >&2; exit 3'];
    const child = sandbox.spawn({ argv, cwd, env, input: true });
    child.stdin.end('a'.repeat(3e6));
    const [out, ...rest] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      finished(child),
    ]);
    expect([out === 'b'.repeat(3e6), ...rest]).toEqual([true, 'done\n', 3]);

    const lost = sandbox.spawn({ argv, cwd: '/no/such/folder', env });
    await expect(lost.exited).rejects.toMatchObject({ code: 'ENOENT' });
    expect(await text(lost.stdout)).toBe('');
  });

  test('output that is dropped unread ends nothing else', async () => {
    const { sandbox, project: cwd, env, run, told } = sandboxed();
    const server = uniqueSleep();
    await run(`${server} &`);
    // More than Node reads ahead, and less than a socket holds.
    const child = sandbox.spawn({ argv: ['head', '-c', '200000', '/dev/zero'], cwd, env });
    child.stderr.resume();
    await child.exited;
    await run('true');
    child.stdout.destroy();
    await run('true');
    expect([await run('echo again'), runningWith(server), told]).toEqual(['again', true, []]);
  });

  test('a timeout ends a command with its children, and no other', async () => {
    const { run } = sandboxed();
    const [server, child] = [uniqueSleep(), uniqueSleep()];
    await run(`${server} &`);
    expect(await run(`${child} & wait`, { timeout_seconds: 0.3 })).toMatch(/Timed out/);
    expect([runningWith(server), runningWith(child)]).toEqual([true, false]);
  });

  test('a server is reached from the next call, and even a daemon ends with the sandbox', async () => {
    const { run, sandbox } = sandboxed();
    const daemon = uniqueSleep();
    const serve = `http.createServer((_, r) => r.end('served')).listen(5173, () => console.log())`;
    await run(
      `(setsid ${daemon} &); node -e "${serve}" > log & until [ -s log ]; do sleep 0.02; done`,
    );
    expect(await run('curl -s localhost:5173')).toBe('served');
    expect(runningWith(daemon)).toBe(true);
    await sandbox.endProcesses();
    expect(runningWith(daemon)).toBe(false);
    expect(await run('echo again')).toBe('again');
  });

  test('if a command kills the resident process, the next gets a new sandbox', async () => {
    const { run, told } = sandboxed();
    const killer = 'grep -qx sandbox /proc/2/comm && kill -9 2; sleep 600';
    expect(await run(`echo kept > /tmp/a; ${killer}`)).toMatch(/Exit code 137/);
    await waitFor(() => told.length > 0);
    expect(await run('cat /tmp/a')).toBe('kept');
    expect(told).toEqual([expect.stringMatching(/starts anew/)]);
  });

  test('npm has a cache and the registry of .npmrc, without its token', async () => {
    const registries = 'registry=http://localhost:4873/\n@monkey:registry=http://localhost:4874/';
    const { run, has } = sandboxed({
      home: { 'dotfiles/npmrc': `${registries}\n//localhost:4873/:_authToken=made-up-secret\n` },
      setUp: 'ln -s dotfiles/npmrc ~/.npmrc',
      files: { 'package.json': '{}', 'dep/package.json': '{"name":"dep","version":"1.0.0"}' },
    });
    const install = 'npm pack -s ./dep && npm i -s --offline ./dep-1.0.0.tgz';
    expect(await run(`${install}; cat $npm_config_userconfig`)).toBe(
      `dep-1.0.0.tgz\n${registries}`,
    );
    expect(has('node_modules/dep/package.json')).toBe(true);
  });

  test('a cache that `write` names is used, through a link too', async () => {
    const { run, home } = sandboxed({
      setUp: 'cd; mkdir disk; ln -s disk .npm',
      write: ['~/.npm'],
    });
    expect(await run('npm config get cache')).toBe(`${home}/.npm`);
  });

  test('jest and tsx run', async () => {
    const { run } = sandboxed({
      files: {
        'package.json': '{}',
        'a.test.js': "test('a', () => expect(1).toBe(1));",
        'a.ts': 'console.log(6 * 7 as number);',
      },
    });
    expect(await run(`node ${join(installed('jest'), 'bin/jest.js')}`)).toMatch(/1 passed/);
    expect(await run(`node ${join(installed('tsx'), 'dist/cli.mjs')} a.ts`)).toBe('42');
  });
});
