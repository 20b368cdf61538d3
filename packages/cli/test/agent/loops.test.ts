import { expect, test } from '@jest/globals';
import { readdirSync } from 'node:fs';
import { project } from '../support/in-process.js';
import { bash, call, project as asProcess } from '../support/project.js';

const numbers = (count) => Array.from({ length: count }, (_, i) => i);
const filesIn = (folder, count, text) =>
  Object.fromEntries(numbers(count).map((i) => [`${folder}/f${i}.js`, text]));
const edit = (path, old_string, new_string) =>
  call('edit_file', { path, edits: [{ old_string, new_string }] });
const NEXT = bash('mv "inbox/$(ls inbox | head -1)" done/');

test('a rename in 30 files finishes, though the same check fails after each', async () => {
  const check = bash('if grep -rq oldName src; then echo "Error: oldName is used"; exit 1; fi');
  const steps = numbers(30).flatMap((i) => [edit(`src/f${i}.js`, 'oldName', 'newName'), check]);
  const p = await project({
    files: filesIn('src', 30, 'oldName();\n'),
    script: [...steps, 'Done.'],
  });
  const { code, events } = await p.run('go');
  expect([code, p.read('src/f29.js'), events('loop.detected')]).toEqual([0, 'newName();\n', []]);
});

test.each([
  ['', ''],
  [' that git ignores', 'inbox\ndone\n'],
])('one quiet command works through a queue%s', async (_, ignored) => {
  const p = await project({
    files: { ...filesIn('inbox', 20, 'job'), 'done/.keep': '', '.gitignore': ignored },
    script: [...Array(20).fill(NEXT), 'Done.'],
  });
  const { code, events } = await p.run('go');
  expect([code, readdirSync(p.path('inbox')), events('loop.detected')]).toEqual([0, [], []]);
});

test.each([
  ['edits', (from, to) => edit('mode.txt', from, to)],
  ['the shell', (from, to, i) => bash(`sed -i s/${from}/${to}/ mode.txt; echo try $((${i} * 7))`)],
  ['a script', (_, to, i) => bash(`sh set.sh ${to} ${i}`)],
])('a file that is flipped by %s ends the run, whatever is printed', async (_, flip) => {
  const p = await project({
    files: {
      'mode.txt': 'fast\n',
      'set.sh': 'echo $1 > mode.txt; echo $2 | tee -a run.log > build/stamp; echo $(($2 * 7))',
      'build/stamp': '',
      '.gitignore': 'build/\n',
    },
    script: (_, i) =>
      i % 2 ? bash(`echo ${i * i}`) : i % 4 ? flip('slow', 'fast', i) : flip('fast', 'slow', i),
  });
  const { code, events } = await p.run('go', '--max-steps', '50');
  expect([code, events('loop.detected').at(-1).kind]).toEqual([3, 'edit-revert']);
});

test.each([
  ['that is running is no loop', 'sleep 60', 0],
  ['that has ended is a loop', 'true', 3],
])('to wait again and again for a process %s', async (_, command, exitCode) => {
  const wait = call('process', { id: 1, action: 'wait', timeout_seconds: 0.02 });
  const start = call('bash', { command, background: true });
  const p = await asProcess({ script: [start, ...Array(30).fill(wait), 'Done.'] });
  const { code, events } = await p.run('go');
  expect([code, events('loop.detected').length > 0]).toEqual([exitCode, exitCode === 3]);
});

test('the log of a session is no progress, even where it lies within the project', async () => {
  const p = await project({ script: () => bash('true') });
  const { agent } = await p.open({ cwd: p.home, maxSteps: 20 });
  expect((await agent.run('go')).reason).toBe('loop');
});

test('a deny rule applies however it is capitalised, and one that names no tool is reported', async () => {
  const p = await project({
    config: '[permissions]\ndeny = ["Bash", "WebFetch"]\nallow = ["other"]',
    script: [bash('touch made'), 'Done.'],
  });
  const { events } = await p.run('go');
  expect(p.has('made')).toBe(false);
  expect(events('notice.raised').map(({ message }) => message)).toEqual([
    expect.stringMatching(/"WebFetch" names no tool.*read_file/),
  ]);
});
