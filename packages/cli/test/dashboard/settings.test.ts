import { expect, test } from '@jest/globals';
import { KEYS } from '@longhaul/testkit';
import { bash, call, project, promptOf } from '../support/project.js';
import { dashboard } from './terminal.js';

const write = (path) => call('write_file', { path, content: 'new\n' });

test('/mode and /effort hold in the next session, and in the command that resumes it', async () => {
  const shop = await project({ script: [write('a.txt'), 'I may only look.'] });
  const screen = await dashboard(shop, ['--yes', '--model', 'own-model']);
  for (const [typed, next] of [
    ['/mode', 'How should it work?'],
    ['read-only', '─ read-only ─'],
    ['/effort', 'How hard'],
    ['high', '─ read-only · effort high ─'],
    ['/clear', 'attach a file'],
    ['Write it', /I may only look[^]*■ Done[^]*─ read-only · effort high ─/],
  ]) {
    screen.enter(typed);
    await screen.shows(next);
  }
  expect(shop.has('a.txt')).toBe(false);
  expect(JSON.stringify(shop.server.requests[0])).toContain('"reasoning_effort":"high"');
  await screen.quit();
  expect(await screen.shows(/Resume with: .*--effort high/)).not.toContain('--yes');
});

test('dashboard_mode is the mode at the start, unless a flag gives one', async () => {
  const shop = await project({ script: [], config: 'dashboard_mode = "read-only"' });
  await (await dashboard(shop)).shows('─ read-only ─');
  await (await dashboard(shop, ['--yes'])).shows('─ yes to all ─');
});

test('/until sets a goal that keeps the run going, and can drop it', async () => {
  const shop = await project({ script: ['Done, I think.', write('a.txt'), 'Done now.'] });
  const screen = await dashboard(shop, ['--yes'], { columns: 100, rows: 60 });
  screen.enter('/until test -e a.txt');
  await screen.shows('· until test -e a.txt ─');
  screen.enter('Write it');
  await screen.shows(/goal is not met yet[^]*goal is met[^]*■ Done[^]*─ yes to all ─/);
  expect(promptOf(shop.server.requests[0])).toContain('`test -e a.txt` is run');

  screen.enter('/until false');
  await screen.shows('· until false ─');
  screen.enter('/until');
  await screen.shows('Which command must pass');
  screen.type(KEYS.down, KEYS.enter);
  await screen.shows(/No goal\.[^]*─ yes to all ─/);
});

test('the plan and a background process are in view, and /report tells of the session', async () => {
  const plan = [{ step: 'Start the server', status: 'in_progress' }];
  const shop = await project({
    script: [
      call('update_plan', { plan }),
      call('bash', { command: 'sleep 600', background: true }),
      bash('touch made.txt'),
      'It runs.',
    ],
  });
  const screen = await dashboard(shop, ['--yes', 'Serve it'], { columns: 100, rows: 70 });
  await screen.shows(/■ Done[^]*Plan 0\/1 +▸ Start the server\n Running 1 +#1 sleep 600/);
  screen.enter('/report');
  await screen.shows(/\n i [^]*made\.txt/);
  screen.enter('/clear');
  await screen.hides('made.txt');
  screen.enter('!true');
  expect(await screen.shows('✓ bash true')).not.toMatch(/Process #1|Plan 0/);
  await screen.quit();
});

test.each(['chat', 'responses', 'messages'])('a call is told as it streams: %s', async (api) => {
  const args = { path: 'a.txt', content: 'A line that is long enough for several pieces.\n' };
  const shop = await project({ script: [call('write_file', args), 'Written.'] });
  const deltas = (await shop.run('--api', api, 'Write it')).events('tool.delta');
  expect(deltas[0]).toMatchObject({ step: 1, tool: 'write_file' });
  expect(JSON.parse(deltas.map(({ text }) => text).join(''))).toEqual(args);
  expect(shop.log().filter(({ type }) => type === 'tool.delta')).toEqual([]);
});
