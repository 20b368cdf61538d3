import { expect, test } from '@jest/globals';
import { KEYS } from '@longhaul/testkit';
import { bash, call, project, promptOf } from '../support/project.js';
import { ASKING, dashboard, HOLD, IDLE } from './terminal.js';

const { ctrl, escape, up } = KEYS;

test('a task, a dialog, a pause and a quit, at 80 by 24', async () => {
  const shop = await project({
    config: '[permissions]\nask = ["bash"]',
    script: [{ text: 'I will **wait** for it.', ...bash(HOLD) }, 'It has arrived.'],
  });
  const screen = await dashboard(shop, [], { columns: 80, rows: 24 });
  screen.enter('Wait for the file');
  expect(await screen.shows(ASKING)).toContain(`$ ${HOLD}`);
  screen.type('a');
  await screen.shows('│ holding');

  screen.type(ctrl('p'));
  await screen.shows('pausing…');
  shop.write('go');
  expect(await screen.shows('Paused')).toContain('✓ bash');
  expect(shop.server.requests).toHaveLength(1);

  screen.type(ctrl('p'));
  await screen.shows(/It has arrived\.\s+■ Done/);
  expect(screen.text).toContain('session 1 · turn 1 · 1 call');

  expect(await screen.quit()).toEqual({ code: 0, signal: 0 });
  expect(screen.isRestored).toBe(true);
  await screen.shows(`Resume with: longhaul --session ${shop.ids()[0]}`);
  expect(shop.server.refused).toEqual([]);
});

test("a denial's message reaches the model, and the edit that was shown is not made", async () => {
  const shop = await project({
    files: { 'a.txt': 'old\n' },
    config: '[permissions]\nask = ["edit(a.txt)"]',
    script: [call('write_file', { path: 'a.txt', content: 'new\n' }), 'Understood.'],
  });
  const screen = await dashboard(shop, ['Change the file']);
  expect(await screen.shows(ASKING)).toMatch(/1 - old[^]*1 \+ new/);
  screen.type('m');
  await screen.shows('Tell the model');
  screen.enter('leave it to me');
  expect(await screen.shows('Understood.')).toMatch(/write_file a.txt.* skipped/);
  expect(promptOf(shop.server.requests[1])).toContain('leave it to me');
  expect(shop.read('a.txt')).toBe('old\n');
});

test('"always" is remembered until /permissions forgets it', async () => {
  const shop = await project({
    script: [bash('node -v'), bash('node -v'), 'Twice.', bash('node -v')],
  });
  const screen = await dashboard(shop, ['Check the version']);
  await screen.shows(ASKING);
  screen.type('A');
  await screen.shows(/Twice\.\s+■ Done/);

  screen.enter('/permissions');
  await screen.shows('▸ allow bash(node');
  screen.type(KEYS.enter);
  await screen.shows('Forgot bash(node');
  screen.enter('Once more');
  await screen.shows(ASKING);
});

test.each([
  ['A', '✓ bash node -v'],
  ['D', '○ bash node -v'],
])('the answer %s outlasts a kill -9', async (key, outcome) => {
  const shop = await project({
    script: [bash('node -v'), { text: 'Let me think', stall: true }, bash('node -v'), 'Twice.'],
  });
  const killed = await dashboard(shop, ['Check the version']);
  await killed.shows(ASKING);
  killed.type(key);
  await killed.shows('Let me think');
  await killed.kill('SIGKILL');

  const screen = await dashboard(shop, ['--continue', 'Once more']);
  expect((await screen.shows('Twice.')).split(outcome)).toHaveLength(3);
});

test.each([
  ['a reply', { text: 'Let me think', stall: true }, 'Let me think', ['--yes']],
  ['a tool', bash(HOLD), '│ holding', ['--yes']],
  ['a question', bash('node -v'), ASKING, []],
])('Esc interrupts %s, and the session goes on', async (_, turn, sign, flags) => {
  const shop = await project({ script: [turn, 'Still here.'] });
  const screen = await dashboard(shop, [...flags, 'Do the work']);
  await screen.shows(sign);
  screen.type(escape);
  expect(await screen.shows('■ Interrupted')).toContain(IDLE);
  screen.enter('Go on');
  await screen.shows('Still here.');
  expect(shop.server.refused).toEqual([]);
});

test('a queued message steers the next step, and one taken back does not', async () => {
  const shop = await project({ script: [bash(HOLD), 'Noted.'] });
  const screen = await dashboard(shop, ['--yes', 'Do the work']);
  await screen.shows('│ holding');
  screen.enter('use tabs');
  screen.enter('second thoughts');
  await screen.shows(/queued use tabs\s+┆ queued second thoughts/);
  screen.type(up);
  await screen.shows('❯ second thoughts');

  shop.write('go');
  expect(await screen.shows('Noted.')).toContain('┃ use tabs');
  expect(promptOf(shop.server.requests[1])).toContain('use tabs');
  expect(promptOf(shop.server.requests[1])).not.toContain('second thoughts');
});

test('a large paste and a completed path reach the model', async () => {
  const shop = await project({ files: { 'src/cart.js': '' }, script: ['Read it.'] });
  const log = Array.from({ length: 2000 }, (_, n) => `\t行 ${n} 🚀`).join('\n');
  const screen = await dashboard(shop);
  screen.type('See @car');
  await screen.shows('▸ src/cart.js');
  screen.type(KEYS.tab, KEYS.paste(log));
  await screen.shows('❯ See @src/cart.js [pasted 2000 lines]');
  screen.type(KEYS.enter);
  await screen.shows('Read it.');
  expect(promptOf(shop.server.requests[0])).toContain(`See @src/cart.js ${log}`);
});

test("a loop's dialog shows the evidence, and can stop the run", async () => {
  const shop = await project({ script: () => call('read_file', { path: 'missing.txt' }) });
  const screen = await dashboard(shop, ['Read the file']);
  expect(await screen.shows(ASKING)).toMatch(/Loop: [^]*What the guard saw[^]*missing.txt/);
  screen.type('s');
  await screen.shows(/■ .*\s+The user stopped the run/);
});
