import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commitAll } from '../checkpoints/folder.js';
import { project } from '../support/in-process.js';
import { bash, call } from '../support/project.js';
import { headline, logOf, needs, reportOn, section, storeLog } from './support.js';

const VERSION_1 = readFileSync(new URL('../session/stored/version-1.jsonl', import.meta.url));

const write = (path, content) => call('write_file', { path, content });

test('a passed check is the first line, and then nothing needs a person', async () => {
  const p = await project({
    files: { 'old.txt': 'one\ntwo\n' },
    script: [write('new.txt', 'a\nb\nc\n'), bash('rm old.txt'), 'I replaced it.'],
  });
  await p.run('replace the file', '--until', 'test -f new.txt');

  const { code, stdout, stderr } = await p.longhaul('report');

  expect([code, stderr]).toEqual([0, '']);
  expect(headline(stdout)).toBe('# Done, and `test -f new.txt` passes');
  expect(needs(stdout)).toBe('Nothing.');
  expect(section(stdout, '## What was asked')).toMatch(/^replace the file\n[^]*I replaced it\./);
  expect(section(stdout, '## Changes')).toContain('2 files changed, +3 −2');
  expect(section(stdout, '## Changes')).toContain('- `new.txt` added, +3\n- `old.txt` deleted, −2');
  expect(section(stdout, '## Time, tokens and cost')).toContain('3 steps, 2 tool calls');
  expect(p.server.requests).toHaveLength(3);
});

test("an earlier run's check does not vouch for later work, and the report covers both runs", async () => {
  const p = await project({
    script: [write('a', '1\n'), 'Done.', write('b', '2\n'), 'Also done.'],
  });
  await p.run('make a', '--until', 'true');
  await p.run('--continue', 'make b');

  const report = await reportOn(p);

  expect(headline(report)).toBe('# The model says it is done; no check was run');
  expect(needs(report)).toContain('Check the work yourself');
  expect(report).toContain('- make a\n- make b');
  expect(report).toContain('- `a` added, +1\n- `b` added, +1');
  expect(report.match(/^\| \d .*\| 2 +\| Done/gm)).toHaveLength(2);
});

test('what a resumed run reports again is counted once', async () => {
  const commit = (name) => bash(`echo 1 > ${name}; git add ${name}; git commit -qm ${name}`);
  const p = await project({ script: [commit('a'), 'Done.', commit('b'), 'Done.'] });
  commitAll(p.cwd);
  writeFileSync(join(p.home, '.gitconfig'), '[user]\nname = A\nemail = a@example.com\n');
  await p.run('make a');
  await p.run('--continue', 'make b');

  expect(await reportOn(p)).toContain('2 files changed, +2 −0 · 2 commits');
});

test('a blocked run gives the reason, the failing check, the plan and what was denied', async () => {
  const plan = [
    { step: 'Read it', status: 'completed' },
    { step: 'Publish it', status: 'in_progress' },
  ];
  const p = await project({
    config: '[permissions]\ndeny = ["bash(touch *)"]',
    script: [
      call('update_plan', { plan }),
      bash('touch published'),
      'Done.',
      call('report_blocked', { reason: 'I may not create the file' }),
    ],
  });
  await p.run('publish it', '--until', 'echo not there yet; false');

  const report = await reportOn(p);

  expect(report).toMatch(/^# Blocked\n\nI may not create the file\.\n/);
  expect(report).toContain('`echo not there yet; false` failed when it was last run, at step 3.');
  expect(report).toContain('```text\nnot there yet\n');
  expect(needs(report)).toContain(`\`longhaul run --session ${p.ids()[0]} --yes\``);
  expect(needs(report)).toContain('1 call denied');
  expect(section(report, "## The model's plan")).toBe(
    '- [x] Read it\n- [ ] Publish it (in progress)',
  );
  expect(section(report, '## Denied or put back')).toContain('at step 2: `bash touch published`');
});

test('a live session, the same one killed, and then resumed', async () => {
  const p = await project({
    script: [write('first', '1\n'), bash('echo 2 > second; sleep 30'), 'Done.'],
  });
  const run = p.start(['run', '--yes', 'work slowly']);
  await waitFor(() => p.has('second'));

  const live = await reportOn(p);
  expect(headline(live)).toBe('# Still working');
  expect(live).toContain('at step 2, in `bash echo 2 > second; sleep 30`');
  expect(needs(live)).toBe('Nothing so far.');

  run.child.kill('SIGKILL');
  await run.exited;
  const killed = await reportOn(p);
  expect(headline(killed)).toBe('# Killed');
  expect(killed).toContain('- `first` added, +1\n- `second` added, +1');
  expect(needs(killed)).toContain('longhaul run --session');

  // Years later, by this clock: the wait is no part of the time worked.
  await p.run('--continue');
  const resumed = await reportOn(p);
  expect(resumed).toMatch(/^\| 1 .*\| 2 +\| Killed \|\n\| 2 .*\| 1 +\| Done +\|/m);
  expect(resumed).toMatch(/^- Time: [\d.]+m?s,/m);
});

test('an open question comes before all else', async () => {
  const p = await project({ script: [bash('touch made'), 'Done.'] });
  const { agent, events } = await p.open({ yes: false, attended: true });
  void agent.run('make it');
  await waitFor(() => events('permission.requested')[0]);

  const report = await reportOn(p);

  expect(headline(report)).toBe('# Waiting for an answer');
  expect(report).toContain('`bash touch made`');
  expect(needs(report)).toContain(`longhaul watch ${p.ids()[0]}`);
});

test('an undo after the check is said, as the check no longer holds', async () => {
  const p = await project({ script: [write('a', '1\n'), 'Done.'] });
  await p.run('make a', '--until', 'test -f a');
  await p.longhaul('undo');

  const report = await reportOn(p);

  expect(report).toContain('No files changed');
  expect(needs(report)).toContain('Changes were undone afterwards');
});

test('retries that are alike make one line', async () => {
  const busy = { error: { status: 429, message: 'Slow down', headers: { 'retry-after': '0' } } };
  const p = await project({ script: [busy, busy, 'Done.'] });
  await p.longhaul('run', 'say done');

  expect(section(await reportOn(p), '## Loops, restarts and retries')).toMatch(
    /^- \*\*Retry\*\* 2 times, at step 1: .*Slow down/,
  );
});

test('damaged checkpoints leave the files that the log names', async () => {
  const p = await project({ script: [write('a', '1\n'), 'Done.'] });
  await p.run('make a');
  const timeline = join(dirname(p.logFile()), 'checkpoints/timeline.jsonl');
  appendFileSync(timeline, '{"type":"checkpoint","id":99}\n');

  const report = await reportOn(p);

  expect(needs(report)).toContain('The checkpoints cannot be read');
  expect(section(report, '## Changes')).toBe('1 file changed.\n\n- `a`');
});

test('a project that is gone still has its report', async () => {
  const p = await project({ script: [write('a', '1\n'), 'Done.'] });
  await p.run('make a');
  rmSync(p.cwd, { recursive: true });

  expect(await reportOn(p)).toContain('- `a` added, +1');
});

test('a session of version 1 has its check, its loop and its restart', async () => {
  const p = await project();
  storeLog(p, VERSION_1);

  const report = await reportOn(p);

  expect(report).toMatch(/^# Stopped at a limit\n\nReached the limit of 10 steps\./);
  expect(report).toContain('`test -f counted` failed when it was last run, at step 3.');
  expect(report).toContain('- `plan.txt`');
  expect(section(report, '## Loops, restarts and retries').split('\n')).toEqual([
    expect.stringContaining('**Loop** at step 7: `bash cat missing.txt`'),
    '- **Restart** at step 9: It was stuck in a loop.',
  ]);
  expect(report).not.toMatch(/denied|damaged/i);
});

test('any field that a log loses leaves a report with no hole in its words', async () => {
  const p = await project();
  const lines = String(VERSION_1).trimEnd().split('\n');
  const lastOfType = new Map(lines.map((line, i) => [JSON.parse(line).type, i]));
  for (const i of lastOfType.values()) {
    for (const field of Object.keys(JSON.parse(lines[i]))) {
      if (i === 0) continue;
      const damaged = JSON.stringify({ ...JSON.parse(lines[i]), [field]: undefined });
      storeLog(p, `${lines.with(i, damaged).join('\n')}\n`);
      expect(await reportOn(p)).not.toMatch(/undefined|NaN|Invalid/);
    }
  }
  storeLog(p, `${lines.with(0, 'lost').with(20, '\0\0\0').join('\n')}\n{"type":"step.st`);
  expect(needs(await reportOn(p))).toContain('lacks what stood on 2 lines');
});

test('a log larger than the heap is read', async () => {
  const p = await project();
  const output = 'A line of output.\n'.repeat(2000);
  const steps = Array.from({ length: 2000 }, (_, i) => [
    { type: 'step.started', step: i + 1 },
    { type: 'tool.completed', callId: 'a', tool: 'bash', summary: '', output, durationMs: 1 },
  ]);
  storeLog(p, logOf(steps.flat()));
  const env = { NODE_OPTIONS: '--max-old-space-size=48' };

  const { code, stdout } = await p.start(['report', 'aec2276c'], { env }).exited;

  expect(code).toBe(0);
  expect(stdout).toContain('at step 2000');
});

test('with no session, or an unknown one, it says so', async () => {
  const p = await project();

  expect(await p.longhaul('report')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('There is no session to report on'),
  });
  expect((await p.longhaul('report', 'ffff')).code).toBe(2);
});
