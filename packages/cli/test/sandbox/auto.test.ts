import { existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { listen, scratchDir, waitFor } from '@longhaul/testkit';
import { inTerminal } from '../dashboard/terminal.js';
import { needs, reportOn, section } from '../report/support.js';
import { bash, BIN, call, project, promptOf } from '../support/project.js';
import { inSandbox } from './available.js';
import { runningWith, uniqueSleep } from './sandboxed.js';

const auto = (made, ...more) => made.start(['run', 'work', '--auto', '--json', ...more]);
const outputs = (run) =>
  run.events().flatMap(({ type, output }) => (/^tool.(completed|failed)/.test(type) ? output : []));
const toolsOf = (request) => request.tools.map((tool) => tool.function.name);
const linuxTest = process.platform === 'linux' ? test : test.skip;

linuxTest.each([
  ['is not installed', {}, /Install bubblewrap/],
  ['does not work', { bwrap: '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1' }, /No perm/],
])('where bubblewrap %s, --auto exits 2 before any request', async (_, programs, message) => {
  const bin = scratchDir(programs);
  const made = await project({ script: [bash('touch ran')] });
  const shell = `chmod -R +x ${bin}; PATH=${bin}`;
  const { code, stderr } = await made.start(['run', 'work', '--auto', '--yes'], { shell }).exited;
  expect([code, made.server.requests, made.ids()]).toEqual([2, [], []]);
  expect(stderr).toMatch(message);
});

test.each([
  ['network = ["https://example.com"]', /sandbox.network.* must be .*example.com/],
  ['network = "any"', /sandbox.network must be "all", or a list/],
  ['write = ["~/.cache/*"]', /sandbox.write.* no \*/],
])('[sandbox] %s is refused with the remedy', async (line, message) => {
  const { code, stderr } = await (
    await project({ config: `[sandbox]\n${line}` })
  ).longhaul('config');
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

inSandbox('--auto', () => {
  test('it works unasked, and tells the model and the user what it refused', async () => {
    const write = call('write_file', { path: '~/b', content: '' });
    const made = await project({ script: [bash('touch a; touch ~/a'), write, 'Done.'] });
    const run = await auto(made, '--until', 'test -e a && ! touch ~/c 2>/dev/null').exited;
    expect([run.code, made.has('a'), run.events('session.created')[0].mode]).toEqual([
      0,
      true,
      'auto',
    ]);
    expect(['a', 'b', 'c'].filter((name) => existsSync(join(made.home, name)))).toEqual([]);
    const refusal = expect.stringMatching(/\/[ab]: .*`\[sandbox\] write`/);
    expect(outputs(run).slice(0, 2)).toEqual([refusal, refusal]);
    expect(run.events('notice.raised').map(({ message }) => message)).toEqual([refusal, refusal]);
    expect(toolsOf(made.server.requests[0].body)).not.toContain('bash_outside');

    const report = await reportOn(made);
    expect(needs(report)).toMatch(/1 call denied.*~\/b.*\n.*Warning.*\/a.*\[sandbox\] write`.$/);
    expect(section(report, '## Denied or put back')).toMatch(/~\/b.*\[sandbox\] write`.$/);
  });

  test('ask and deny rules still apply, and what they name is hidden from scripts', async () => {
    const commands = ['touch a && git push', 'rm k.private', `echo 'cat k.private' | sh`];
    const made = await project({
      files: { 'k.private': 'made-up-secret' },
      config: '[permissions]\nask = ["bash(git push *)"]\ndeny = ["bash(rm *)", "read(*.private)"]',
      script: [...commands.map(bash), 'Done.'],
    });
    expect(outputs(await auto(made).exited)).toEqual([
      expect.stringMatching(/needs permission.*ask rule bash\(git push/),
      expect.stringMatching(/^Denied/),
      expect.stringMatching(/Permission denied[^]*read\(\*\.private\)/),
    ]);
    expect(made.has('a')).toBe(false);
  });

  test("a project's config widens nothing until it is trusted", async () => {
    const server = await listen((_, response) => response.end('reached'));
    const { port } = new URL(server.origin);
    const attempt = bash(`touch ~/open/a; curl -s ${server.origin}`);
    const made = await project({
      files: { '.longhaul.toml': `[sandbox]\nwrite = ["~/open"]\nnetwork = ["localhost:${port}"]` },
      script: [attempt, 'Done.', attempt, 'Done.'],
    });
    const untrusted = await auto(made).exited;
    expect(untrusted.events('notice.raised')[0].message).toMatch(/Ignored in .*: sandbox/);
    expect(outputs(untrusted)[0]).toMatch(/cannot touch[^]*Exit code 7/);
    await made.longhaul('config', 'trust');
    expect(outputs(await auto(made).exited)).toEqual(['reached']);
    await server.close();
  });

  test("an allowed host is reached through the user's own proxy", async () => {
    const target = await listen((_, response) => response.end('reached'));
    const proxy = await listen(() => {});
    const asked = [];
    proxy.server.on('connect', ({ url }, client) => {
      asked.push(url);
      const onward = connect(Number(new URL(target.origin).port), '127.0.0.1');
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client
        .on('error', () => {})
        .pipe(onward.on('error', () => {}))
        .pipe(client);
    });
    const made = await project({
      env: { HTTPS_PROXY: proxy.origin },
      config: '[sandbox]\nnetwork = ["127.0.0.1"]',
      script: [bash(`curl -s ${target.origin}`), 'Done.'],
    });
    expect([outputs(await auto(made).exited), asked]).toEqual([
      ['reached'],
      [target.origin.slice(7)],
    ]);
    await Promise.all([target.close(), proxy.close()]);
  });

  test('after kill -9 no process and no temporary folder is left, daemons included', async () => {
    const daemon = uniqueSleep();
    const where = 'dirname "$npm_config_userconfig" > folder';
    const made = await project({ script: [bash(`${where}; (setsid ${daemon} &); sleep 600`)] });
    const run = auto(made);
    await waitFor(() => runningWith(daemon));
    const folder = made.read('folder').trim();
    expect(existsSync(join(folder, 'tmp'))).toBe(true);
    run.child.kill('SIGKILL');
    await waitFor(() => !runningWith(daemon) && !existsSync(folder));
  });

  test('AGENTS.md cannot be made a link to what is hidden', async () => {
    const made = await project({ script: ['Done.'] });
    const shell = 'echo made-up-secret > ~/.netrc; ln -s ~/.netrc AGENTS.md';
    await made.start(['run', 'work', '--auto'], { shell }).exited;
    expect(promptOf(made.server.requests[0].body)).not.toMatch('made-up-secret');
  });

  test('a person can let one command out, and is asked each time whatever the rules allow', async () => {
    const outside = (name) => call('bash_outside', { command: `echo out > ~/${name}` });
    const made = await project({
      config: '[permissions]\nallow = ["bash", "bash_outside", "edit(~/**)"]',
      script: [outside('first'), outside('second'), bash('touch ~/third'), 'Done.'],
    });
    const terminal = inTerminal(made, process.execPath, [BIN, 'run', 'work', '--auto']);
    await terminal.shows(/first[^]*outside the sandbox[^]*deny/i);
    terminal.enter('a');
    await terminal.shows(/second[^]*outside the sandbox[^]*deny/i);
    terminal.enter('d');
    await terminal.exited;
    expect(readFileSync(join(made.home, 'first'), 'utf8')).toBe('out\n');
    expect(['second', 'third'].some((name) => existsSync(join(made.home, name)))).toBe(false);
  });
});
