import { expect, test } from '@jest/globals';
import { KEYS } from '@longhaul/testkit';
import { bash, call, project, promptOf } from '../support/project.js';
import { ASKING, dashboard, HOLD } from './terminal.js';

const { ctrl, down, enter, escape, up } = KEYS;

/** Each run holds in its first step, and ends after its second. */
const holdOnce = (request) => (request.messages.length > 2 ? 'Finished.' : bash(HOLD));

async function holding(shop, task, ...flags) {
  const run = shop.start(['run', '--yes', '--json', ...flags, task]);
  await run.next('tool.output');
  return run;
}

test('`watch` shows a live run, steers it, and leaves it running', async () => {
  const shop = await project({ script: [bash(HOLD), 'Finished.'] });
  const run = shop.start(['run', '--yes', '--json', 'Do the work']);
  await run.next('tool.output');

  const screen = await dashboard(shop, ['watch']);
  expect(await screen.shows('Executing bash')).toContain('┃ Do the work');
  screen.enter('use tabs');
  await screen.shows('queued use tabs');
  expect(await screen.quit()).toEqual({ code: 0, signal: 0 });

  shop.write('go');
  expect(await run.exited).toMatchObject({ code: 0 });
  expect(run.events('message.added').map(({ text }) => text)).toContain('use tabs');
});

test('an answer in `watch` closes the dialog in the other terminal', async () => {
  const shop = await project({ script: [bash('node -v'), 'Finished.'] });
  const owner = await dashboard(shop, ['Check the version']);
  await owner.shows(ASKING);
  const watcher = await dashboard(shop, ['watch']);
  await watcher.shows(ASKING);
  watcher.type('a');
  for (const screen of [owner, watcher]) {
    expect(await screen.shows('Finished.')).not.toContain(ASKING);
  }
});

test("/undo in `watch` takes a step, and asks before it overwrites the user's change", async () => {
  const shop = await project({ files: { a: 'old' }, script: [bash('echo new > a'), 'Finished.'] });
  await (await dashboard(shop, ['--yes', 'Change it'])).shows('■ Done');
  shop.write('a', 'mine');
  const watcher = await dashboard(shop, ['watch']);
  watcher.enter('/undo 0');
  await watcher.shows('Overwrite your own changes');
  watcher.type(down, enter);
  await watcher.shows('Restored a');
  expect(shop.read('a')).toBe('old');
});

test('`watch` does not show a killed run as still at work', async () => {
  const shop = await project({ script: [bash(HOLD)] });
  const run = shop.start(['run', '--yes', '--json', 'Do the work']);
  await run.next('tool.output');
  run.child.kill('SIGKILL');
  await run.exited;
  const screen = await dashboard(shop, ['watch']);
  expect(await screen.shows('not live')).toMatch(/○ bash.* interrupted[^]*● Idle/);
});

test('`watch` names its run, and Esc asks before it ends it', async () => {
  const shop = await project({ script: holdOnce });
  const run = await holding(shop, 'Port the parser');
  const screen = await dashboard(shop, ['watch']);
  await screen.shows(/Help +Port the parser/);
  screen.type(escape);
  await screen.shows(`End the run ${shop.ids()[0]}, “Port the parser”?`);
  screen.type(enter);
  screen.enter('still there?');
  await screen.shows('queued still there?');
  expect(run.events('run.completed')).toEqual([]);

  screen.type(escape);
  await screen.shows('End the run');
  screen.type(down, enter);
  expect(await run.exited).toMatchObject({ code: 130 });
});

test('several live runs are a list, from which they are opened, written to and paused', async () => {
  const shop = await project({ script: holdOnce });
  const runs = await Promise.all(['Task one', 'Task two'].map((task) => holding(shop, task)));
  const screen = await dashboard(shop, ['watch']);
  const [, marked] = /▸ (Task \w+) +▶ Executing/.exec(await screen.shows('2 at work'));
  screen.type(enter);
  await screen.shows(`┃ ${marked}`);
  screen.type(escape);
  await screen.shows('All runs');

  screen.enter('only for you');
  screen.type(up);
  screen.enter('for everyone');
  screen.type(ctrl('p'));
  await screen.shows('Pausing 2 runs');
  shop.write('go');
  await screen.shows('2 paused');
  screen.type(ctrl('p'));
  await screen.shows(/2 ended[^]*■ Done[^]*■ Done/);
  await Promise.all(runs.map((run) => run.exited));

  const last = shop.server.requests.slice(2).map(promptOf);
  expect(last.map((prompt) => prompt.includes('for everyone'))).toEqual([true, true]);
  expect(last.filter((prompt) => prompt.includes('only for you'))).toEqual([
    expect.stringContaining(marked),
  ]);
});

test('--all has runs of any project as they start, wait and are killed', async () => {
  const plan = ['completed', 'in_progress'].map((status) => ({ step: 'A step', status }));
  const input = '*** Begin Patch\n*** Add File: a.ts\n+a\n*** End Patch';
  const shop = await project({
    script: [call('update_plan', { plan }), bash(HOLD), call('apply_patch', { input })],
  });
  const screen = await dashboard(shop, ['watch', '--all']);
  await screen.shows('No run is live');
  const run = await holding(shop, 'Far away', '--cwd', (await project()).cwd);
  await screen.shows(/▸ Far away .* 1\/2 /);
  await dashboard(shop, ['Needs an answer']);
  await screen.shows(/Needs an answer +\? Waiting.*\n.*Allow apply_patch a\.ts\?[^]*▸ Far away/);
  run.child.kill('SIGKILL');
  await screen.shows(/Far away +■ Killed/);
});
