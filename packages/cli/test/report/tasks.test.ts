import { expect, test } from '@jest/globals';
import { commitAll, git } from '../checkpoints/folder.js';
import { checklist, LIST, withList, worker } from '../unattended/list-worker.js';
import { headline, needs, reportOn, section } from './support.js';

test('each task has its check, files and commit, and one that was given up comes first', async () => {
  const p = await withList(`- [x] touch old\n${checklist('touch a', 'touch b; false')}`);
  commitAll(p.cwd);
  await p.run(...LIST, '--until', 'test -e a', '--commit');
  const commit = git(p.cwd, 'rev-parse', '--short', 'HEAD').trim();

  const report = await reportOn(p);

  expect(report).toMatch(/^# 1 of 2 tasks done, 1 given up\n\n`test -e a` passed after each task/);
  expect(needs(report)).toMatch(/^- \*\*Task 2 was given up:\*\* “touch b; false”\. Blocked: /);
  expect(section(report, '### 1. touch a')).toContain(
    `**Done.** \`test -e a\` passed.\n\n- Files: \`a\`\n- Commit \`${commit}\` touch a`,
  );
  expect(section(report, '## Changes')).not.toContain('`b`');
  const [, command] = /`longhaul (diff .* --task 2)`/.exec(report);
  expect((await p.longhaul(...command.split(' '), '--stat')).stdout).toMatch(/^added +b /);
});

test('a task that is tried again is listed once, with its latest outcome', async () => {
  const p = await withList(checklist('test -e key', 'touch b'));
  await p.run(...LIST);
  p.write('key');
  await p.run('--continue');

  const report = await reportOn(p);

  expect(report).toMatch(/^# 2 of 2 tasks done\n\nNo check was run/);
  expect(report.match(/^### .*/gm)).toEqual(['### 3. test -e key', '### 2. touch b']);
  expect(section(report, '### 3. test -e key')).toMatch(/4 steps · .* · started 2 times$/);
  expect(needs(report)).toBe(
    '- **Check the work yourself.** No command has confirmed 2 finished tasks.',
  );
});

test('a list that is cut short says what is left, and tasks with one title stay apart', async () => {
  const p = await withList(checklist('echo >> a', 'echo >> a', 'echo >> a'), {
    script: (request, i) => (i === 3 ? { error: { status: 401 } } : worker(request)),
  });
  await p.run(...LIST);

  const cut = await reportOn(p);
  expect(headline(cut)).toBe('# Failed: 1 of 3 tasks done, 1 unfinished, 1 not started');
  expect(needs(cut)).toMatch(/^- \*\*2 tasks left\.\*\* Mend the cause/);
  expect(needs(cut)).not.toContain('Warning');

  await p.run('--continue');
  const whole = await reportOn(p);
  expect(headline(whole)).toBe('# 3 of 3 tasks done');
  expect(whole.match(/^2 steps · /gm)).toHaveLength(3);
});

test('a protected file that was put back and a hook that failed need a person', async () => {
  const p = await withList(checklist('echo weak > spec'), {
    config: '[hooks]\non_end = "exit 3"',
  });
  p.write('spec', 'strict\n');
  await p.longhaul('run', '--yes', ...LIST, '--protect', 'spec', '--until', 'true');

  expect(needs(await reportOn(p)).split('\n')).toEqual([
    '- **Protected files were changed,** and put back: `spec`.',
    expect.stringMatching(/^- \*\*Warning:\*\* .*on_end.* 3/),
  ]);
});

test('a message that waits for a resume is said not to have reached the model', async () => {
  const p = await withList(checklist('true'));
  await p.run(...LIST, '--until', 'true');
  await p.longhaul('send', p.ids()[0], 'Use tabs.');
  expect(needs(await reportOn(p))).toBe('- **A message never reached the model:** Use tabs.');
});
