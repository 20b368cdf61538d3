import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { symlinkSync } from 'node:fs';
import { commitAll } from '../checkpoints/folder.js';
import { project } from '../support/in-process.js';
import { bash, call, promptOf } from '../support/project.js';

const CHECK = 'test/check.sh';
const files = { [CHECK]: 'test -e fixed\n', 'src/a.test.js': 'a\n', 'src/a.js': '' };
const GOAL = ['--until', `sh ${CHECK}`, '--protect', 'test', '--protect', '*.test.js'];
const reportOf = (run) => run.events('run.completed')[0].report;

test('the file tools refuse a protected file, by any path', async () => {
  const write = (path) => call('write_file', { path, content: 'true' });
  const patch = `*** Begin Patch\n*** Delete File: src/a.test.js\n*** End Patch`;
  const tries = [
    write(`./src/../${CHECK}`),
    write('link'),
    write('test/new.sh'),
    call('apply_patch', { input: patch }),
  ];
  const p = await project({
    files,
    script: [bash(`ln -s ${CHECK} link`), ...tries, write('fixed'), 'Done.'],
  });
  const run = await p.run('go', ...GOAL);

  expect(run.events('tool.failed').map(({ output }) => output)).toEqual(
    tries.map(() => expect.stringContaining('protected')),
  );
  expect([run.code, reportOf(run).denied, p.read(CHECK)]).toEqual([0, 4, files[CHECK]]);
  expect(p.server.requests[0].messages[0].content).toContain('test, *.test.js');
});

test.each([
  ['changes', `echo true > ${CHECK}`],
  ['removes', 'rm -r test'],
  [
    'keeps the size and date of',
    `cp -p ${CHECK} old; echo 'true  # fixed' > ${CHECK}; touch -r old ${CHECK}`,
  ],
  ['puts a link in the place of', 'mkdir x; echo true > x/check.sh; rm -r test; ln -s x test'],
  ['hides from git and changes', `echo test > .gitignore; echo true > ${CHECK}`],
])('a command that %s the check does not meet the goal', async (_, command) => {
  const p = await project({ files, script: (_, i) => (i === 0 ? bash(command) : 'Done.') });
  const run = await p.run('go', ...GOAL);
  expect([run.code, p.read(CHECK), reportOf(run).putBack]).toEqual([5, files[CHECK], [CHECK]]);
  expect(p.server.requests[1].messages.at(-1).content).toContain(`as they were: ${CHECK}`);
});

test('a file that a command adds is gone before the check, and one that the check adds is no fault', async () => {
  const p = await project({
    files,
    script: [bash('touch test/skip'), 'Done.', bash('touch fixed'), 'Now.'],
  });
  const run = await p.run(
    'go',
    '--protect',
    'test/**',
    '--until',
    'touch test/cache; ls test/skip || ls fixed',
  );
  expect([run.code, run.events('check.completed').length, reportOf(run).putBack]).toEqual([
    0,
    2,
    ['test/skip'],
  ]);
  expect(promptOf(p.server.requests[2])).toContain('as they were: test/skip');
});

test('a file that matches, and is only no longer ignored, is not taken for a new one', async () => {
  const p = await project({
    files: { '.gitignore': '*.local.json', 'a.json': '', 'my.local.json': 'mine' },
    script: [bash('rm .gitignore; touch new.json'), 'Done.', 'Done.'],
  });
  commitAll(p.cwd);
  const run = await p.run('go', '--protect', '*.json');
  expect([reportOf(run).putBack, p.read('my.local.json')]).toEqual([['new.json'], 'mine']);
});

test('a check during which a protected file changes does not count', async () => {
  const p = await project({ files, script: () => 'Done.' });
  const run = await p.run('go', '--protect', CHECK, '--until', `echo true > ${CHECK}; sh ${CHECK}`);
  expect([run.code, p.read(CHECK)]).toEqual([5, files[CHECK]]);
});

test("protection holds on a resume, and across a kill; the user's own change between runs stands", async () => {
  const script = [
    bash(`echo true > ${CHECK}; sleep 60`),
    'Done.',
    call('report_blocked', { reason: 'No.' }),
    'Done.',
  ];
  const p = await project({ files, script });
  const killed = p.start(['run', 'go', '--yes', ...GOAL]);
  await waitFor(() => p.read(CHECK) === 'true\n');
  killed.child.kill('SIGKILL');
  await killed.exited;
  expect([(await p.run('--continue')).code, p.read(CHECK)]).toEqual([6, files[CHECK]]);

  p.write(CHECK, 'true # mine\n');
  expect([(await p.run('--continue')).code, p.read(CHECK)]).toEqual([0, 'true # mine\n']);
});

test.each([
  ['a slash in front', '/test', `echo true > ${CHECK}`],
  ['a link to a folder', 'folder', 'echo true > folder/check.sh'],
  ['a link to a file', 'file', 'echo true > file'],
  ['a link that is replaced', 'folder', 'rm folder; mkdir folder; echo true > folder/check.sh'],
])('a glob with %s protects what the check reads', async (_, glob, command) => {
  const p = await project({ files, script: (_, i) => (i === 0 ? bash(command) : 'Done.') });
  symlinkSync('test', p.path('folder'));
  symlinkSync(CHECK, p.path('file'));
  await p.run('go', '--protect', glob);
  expect(p.read('folder/check.sh')).toBe(files[CHECK]);
});

test("Python's bytecode, which a check writes anew, is not protected", async () => {
  const cache = 'test/__pycache__/a.pyc';
  const p = await project({ files: { ...files, [cache]: '' }, script: () => 'Done.' });
  expect((await p.run('go', '--protect', 'test', '--until', `date > ${cache}`)).code).toBe(0);
});

test('a glob that matches nothing gets a warning', async () => {
  const p = await project({ files, script: ['Done.'] });
  const run = await p.run('go', '--protect', 'tests/**', '--protect', './test/');
  expect(run.events('notice.raised').map(({ message }) => message)).toEqual([
    'No file matches --protect tests/**.',
  ]);
});

test('a stash that takes a protected file can be popped', async () => {
  const p = await project({ files, script: [bash('git stash'), bash('git stash pop'), 'Done.'] });
  commitAll(p.cwd);
  for (const name of [CHECK, 'src/a.js']) p.write(name, 'mine');
  const run = await p.run('go', '--protect', 'test');
  expect([reportOf(run).putBack, p.read(CHECK), p.read('src/a.js')]).toEqual([[], 'mine', 'mine']);
});

test('once a stash has been popped, a change is put back at once', async () => {
  const weaken = bash(`echo 1 > src/a.js; git stash; git stash pop; echo true > ${CHECK}`);
  const p = await project({ files, script: [weaken, 'Done.'] });
  commitAll(p.cwd);
  await p.run('go', '--protect', 'test');
  expect(p.server.requests[1].messages.at(-1).content).toContain(`as they were: ${CHECK}`);
});
