import { expect, test } from '@jest/globals';
import { afterTest, scratchDir } from '@longhaul/testkit';
import { execSync } from 'node:child_process';
import { mock } from 'node:test';
import { Fingerprint } from '../../src/workspace/fingerprint.js';

function watched(files) {
  const cwd = scratchDir(files);
  const fingerprint = new Fingerprint({ cwd, dataDir: '/nowhere/session' });
  const after = (command) => (execSync(command, { cwd }), fingerprint.take({ insist: true }));
  return { fingerprint, after, first: after('true') };
}

test('equal files give equal fingerprints, whenever and however they were written', () => {
  const { after } = watched({ a: '0' });
  const [one, two] = [after('echo 1 > a'), after('echo 2 > a')];
  expect(one).not.toBe(two);
  expect(after('echo 1 > b; mv b a')).toBe(one);
  expect(after('touch a')).toBe(one);
});

test.each([
  ['echo 1 > web/out/bundle.js', false],
  ['echo 1 > server.log; mkdir -p node_modules/a', false],
  ['rm web/out/bundle.js', true],
  ['echo 1 > out/kept.js', true],
  ['mkdir empty', true],
  ['ln -s . circle; mkfifo pipe', true],
])('after `%s`, the state is new: %s', (command, isNew) => {
  const files = { 'web/.gitignore': 'out/\r\n', 'web/out/bundle.js': '', 'out/kept.js': '' };
  const { first, after } = watched(files);
  expect(after(command) !== first).toBe(isNew);
});

test('after a costly look, the next is taken only if the caller insists or time has passed', () => {
  afterTest(() => mock.reset());
  const now = mock.method(performance, 'now', () => 100).mock;
  now.mockImplementationOnce(() => 0);
  mock.method(process, 'cpuUsage', () => ({ user: 100_000, system: 0 }));
  const { fingerprint, first } = watched({ a: '' });
  const looks = [fingerprint.take({ insist: false })];
  now.mockImplementation(() => 2000);
  looks.push(fingerprint.take({ insist: false }), fingerprint.take({ insist: true }));
  expect(looks).toEqual([undefined, first, first]);
});
