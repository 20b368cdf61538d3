import { expect, test } from '@jest/globals';
import { KEYS } from '@longhaul/testkit';
import { bash, call, project, promptOf } from '../support/project.js';
import { dashboard, HOLD } from './terminal.js';

const write = (path, content) => ({ name: 'write_file', args: { path, content } });

test('/undo restores the last turn, but nothing while a file has changed since', async () => {
  const shop = await project({
    files: { 'a.txt': 'old a\n', 'b.txt': 'old b\n' },
    script: [{ calls: [write('a.txt', 'new a\n'), write('b.txt', 'new b\n')] }, 'Both written.'],
  });
  const screen = await dashboard(shop, ['--yes', 'Write both']);
  expect(await screen.shows('■ Done')).toMatch(/1 - old a\s+│ 1 \+ new a/);
  shop.write('b.txt', 'mine\n');
  screen.enter('/undo');
  await screen.shows(/Nothing was restored.*b\.txt[^]*Overwrite your own changes/);
  screen.type(KEYS.enter);
  expect([shop.read('a.txt'), shop.read('b.txt')]).toEqual(['new a\n', 'mine\n']);
  shop.write('b.txt', 'new b\n');
  screen.enter('/undo');
  await screen.shows('Restored a.txt, b.txt');
  expect([shop.read('a.txt'), shop.read('b.txt')]).toEqual(['old a\n', 'old b\n']);
});

test('/compact shrinks the context, and /context shows the summary', async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const shop = await project({
    files: Object.fromEntries(names.map((name) => [name, `${name} is a long file\n`.repeat(300)])),
    script: [...names.map((path) => call('read_file', { path })), 'All read.'],
    summary: () => 'Six files were read, and the totals matter.',
  });
  const screen = await dashboard(shop, ['Read them all'], { columns: 120, rows: 60 });
  await screen.shows('■ Done');
  screen.enter('/compact keep the totals');
  await screen.shows(/Compacted \d+k → [\d.]+k?/);
  expect(promptOf(shop.server.requests.find(({ isSummary }) => isSummary))).toContain(
    'keep the totals',
  );
  screen.enter('/context');
  expect(await screen.shows('Six files were read')).toContain('▼ 1 compaction');
});

test('/new starts afresh, and /resume brings the first session back', async () => {
  const shop = await project({ script: ['First answer.', 'Second answer.', 'Third answer.'] });
  const screen = await dashboard(shop, ['The first task']);
  await screen.shows('■ Done');
  screen.enter('/new');
  await screen.hides('First answer.');
  screen.enter('The second task');
  await screen.shows('■ Done');
  expect(promptOf(shop.server.requests[1])).not.toContain('The first task');

  screen.enter('/resume');
  await screen.shows('▸ The first task');
  screen.type(KEYS.enter);
  expect(await screen.shows('First answer.')).not.toContain('Second answer.');
  screen.enter('And then?');
  await screen.shows('Third answer.');
  expect(promptOf(shop.server.requests[2])).toMatch(/The first task[^]*First answer[^]*And then/);
});

test("/model offers the endpoint's models, and the next request uses the choice", async () => {
  const shop = await project({ models: ['gpt-4o', 'small-1', 'large-2'], script: ['Hello.'] });
  const screen = await dashboard(shop);
  screen.enter('/model');
  expect(await screen.shows('small-1')).toMatch(/gpt-4o +in use/);
  screen.enter('larg');
  await screen.shows(/large-2\n.*session 1/);
  screen.enter('Say hello');
  await screen.shows('Hello.');
  expect(shop.server.requests[0].model).toBe('large-2');
});

test('/restart keeps the task in a second session', async () => {
  const shop = await project({ script: ['First answer.', 'Second answer.'] });
  const screen = await dashboard(shop, ['The first task']);
  await screen.shows('■ Done');
  screen.enter('/restart');
  await screen.shows(/Restarted as session 2[^]*session 2 · turn/);
  screen.enter('Go on');
  await screen.shows('Second answer.');
  expect(promptOf(shop.server.requests.at(-1))).toContain('The first task');
});

test('!command runs unasked, shows its output and tells the model', async () => {
  const shop = await project({ script: ['I see.'] });
  const screen = await dashboard(shop);
  screen.enter('!echo $((6 * 7))th');
  await screen.shows(/✓ bash echo.*\n +│ 42th/);
  expect(shop.server.requests).toEqual([]);
  screen.enter('What did it print?');
  await screen.shows('I see.');
  expect(promptOf(shop.server.requests[0])).toContain('42th');
});

test('Esc interrupts a !command', async () => {
  const screen = await dashboard(await project({ script: [] }));
  screen.enter(`!${HOLD}`);
  await screen.shows('│ holding');
  screen.type(KEYS.escape);
  await screen.shows(/○ bash.* interrupted[^]*● Idle/);
});

test('/resume of the open session keeps it locked', async () => {
  const shop = await project({ script: ['First answer.'] });
  const screen = await dashboard(shop, ['The first task']);
  await screen.shows('■ Done');
  const [id] = shop.ids();
  screen.enter(`/resume ${id}`);
  await screen.shows('That is this session.');
  expect((await shop.run('--session', id, 'Go on')).stderr).toContain('is in use');
});

test('a command during a run says that it waits, and is done after the step', async () => {
  const shop = await project({ script: [bash(HOLD), 'Finished.'] });
  const screen = await dashboard(shop, ['--yes', 'Do the work']);
  await screen.shows('│ holding');
  screen.enter('/undo');
  expect(await screen.shows('Waiting for this step to end.')).not.toContain('Removed go');
  shop.write('go');
  await screen.shows(/Removed go[^]*Finished\./);
});

test.each(['/new', '/resume bad-id'])('%s cuts no !command short', async (command) => {
  const shop = await project({ script: [] });
  const screen = await dashboard(shop);
  screen.enter(`!${HOLD}`);
  screen.enter('!echo $((6 * 7))th');
  await screen.shows('│ holding');
  screen.enter(command);
  await screen.shows('still at work');
  shop.write('go');
  expect(await screen.shows('│ 42th')).not.toContain('interrupted');
});

test('/model says that the endpoint cannot be reached', async () => {
  const shop = await project({ script: [] });
  const screen = await dashboard(shop);
  await shop.server.close();
  screen.enter('/model');
  await screen.shows(/Which model\?[^]*connection (refused|was cut)/);
});
