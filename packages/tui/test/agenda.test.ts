import { expect, test } from '@jest/globals';
import { KEYS } from '@longhaul/testkit';
import { open } from './support/dashboard.js';
import * as e from './support/events.js';

const statusOf = (i, done) => (i < done ? 'completed' : i > done ? 'pending' : 'in_progress');
const planned = (done, length) => ({
  type: 'plan.updated',
  plan: Array.from({ length }, (_, i) => ({ step: `Step ${i + 1}.`, status: statusOf(i, done) })),
});

test('a long plan shows the steps around the current one, and its call has them all', async () => {
  const { screen, publish } = open();
  publish(
    e.phase('executing'),
    e.started('update_plan', { plan: [] }),
    planned(4, 9),
    e.completed(),
  );
  const text = await screen.shows(/Plan 4\/9 +✓ Step 4\.\n +▸ Step 5\.\n.*\n +○ Step 7\. +2 more/);
  expect(text).not.toContain('Step 1.');
  screen.type(KEYS.ctrl('o'));
  await screen.shows(/│ ✓ Step 1\.[^]*│ ○ Step 9\./);
});

test('a finished plan stays until the next message, and an open one beyond it', async () => {
  const { screen, publish } = open();
  publish(planned(1, 2), e.message('Go on'));
  await screen.shows(/Go on[^]*Plan 1\/2/);
  publish(planned(2, 2), e.ended());
  await screen.shows('Plan 2/2');
  publish(e.message('Something else'));
  await screen.hides('Plan 2/2');
});

test('a task list has its progress in view, and each task its start and end in the log', async () => {
  const { screen, publish } = open();
  const tasks = ['given_up', 'completed', 'in_progress'].map((status, i) => ({
    title: `Item ${i + 1}`,
    status,
  }));
  const ended = (number, reason, more) => ({
    ...{ type: 'task.completed', step: 1, number, title: '', reason, message: '', answer: '' },
    ...{ filesChanged: [], commits: [], ...more },
  });
  publish(
    ended(1, 'blocked', { message: 'No database.' }),
    { type: 'task.started', step: 1, number: 2, title: 'Item 2' },
    e.message('Use tabs'),
    { ...e.message('The briefing'), id: 'task-2' },
    { type: 'files.protected', step: 2, files: ['test.js'] },
    ended(2, 'done', { commits: [{ id: 'abc1234', subject: 'Do item 2' }] }),
    { type: 'tasks.updated', tasks },
  );
  expect(await screen.shows(/Tasks 1\/3 +▸ Item 3 +1 given up/)).toMatch(
    /Task 1 is given up.*\n +No database[^]*Task 2 · Item 2[^]*Use tabs[^]*put back · test\.js[^]*Commit abc1234/,
  );
  expect(screen.text).not.toContain('The briefing');
  screen.type(KEYS.ctrl('o'));
  await screen.shows('│ The briefing');
});

test('a background process is in view until it ends, which the log then tells', async () => {
  const { screen, publish } = open();
  publish(
    ['npm run dev', 'tsc -w'].map((command, i) => ({
      type: 'process.started',
      id: i + 1,
      command,
    })),
  );
  await screen.shows(/Running 2 +#1 npm run dev +#2 tsc -w/);
  publish({ type: 'process.ended', id: 1, exitCode: 3 });
  await screen.shows(/Process #1 ended with exit code 3 · npm run dev[^]*Running 1 +#2 tsc -w/);
});

test('the mode, the effort and the goal are under the input, and a long goal gives way', async () => {
  const { screen, publish } = open();
  publish({
    type: 'session.updated',
    mode: 'auto',
    effort: 'max',
    goal: 'make '.repeat(30),
    branch: 'main',
  });
  await screen.shows(/─ auto, in a sandbox · effort max · until make.*… ─+ main · s1 ─/);
});

test('a faulty patch is not named by its text, which shows once it is expanded', async () => {
  const { screen, publish } = open();
  publish(e.call('apply_patch', { input: '*** Update File: a.ts\n+first' }));
  publish(e.call('apply_patch', { input: '*** Begin Patch\n--- b.ts\n+second' }));
  expect(await screen.shows(/apply_patch a\.ts[^]*apply_patch/)).not.toContain('***');
  screen.type(KEYS.ctrl('o'));
  await screen.shows(/\+first[^]*\+second/);
});

test('a patch is named by its files, and a report is shown from its top', async () => {
  const { screen, publish } = open();
  const input = '*** Begin Patch\n*** Add File: a.ts\n+a\n*** Delete File: b.ts\n*** End Patch';
  publish(e.call('apply_patch', { input }));
  await screen.shows('apply_patch a.ts, b.ts');
  publish(e.notice(`# The outcome\n${'- more\n'.repeat(50)}`, { format: 'markdown' }));
  await screen.shows(/The outcome[^]*more below/);
});
