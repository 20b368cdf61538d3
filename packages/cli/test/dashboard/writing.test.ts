import { expect, test } from '@jest/globals';
import { KEYS } from '@longhaul/testkit';
import { project, promptOf } from '../support/project.js';
import { ASKING, dashboard } from './terminal.js';

const { up, tab, enter } = KEYS;

test('the history lasts between launches, for each project, with keys hidden', async () => {
  const key = 'made-up-key-123456';
  const shop = await project({ script: ['Hello.'], env: { OPENAI_API_KEY: key } });
  const first = await dashboard(shop);
  first.enter(`My key is ${key}`);
  await first.shows('■ Done');
  await first.quit();

  const second = await dashboard(shop);
  second.type(up);
  await second.shows('❯ My key is [redacted]');
  const elsewhere = await dashboard({ ...shop, cwd: (await project()).cwd });
  elsewhere.type(up, 'nothing');
  await elsewhere.shows('❯ nothing');
});

test('@ attaches files and folders within the permissions, and leaves other words alone', async () => {
  const shop = await project({
    files: {
      'a b.txt': 'in a',
      'src/c.js': 'in c',
      'x.private': 'made-up secret',
      '.env': 'in env',
    },
    config: '[permissions]\ndeny = ["read(*.private)"]',
    script: ['Read them.'],
  });
  const screen = await dashboard(shop);
  screen.enter('Ask @someone about @"a b.txt" (@src/c.js), @src, @x.private and @.env now');
  expect(await screen.shows(ASKING)).toContain('path: .env');
  screen.type('d', enter);
  expect(await screen.shows('Read them.')).toMatch(/x.private +Not attached/);
  const prompt = promptOf(shop.server.requests[0]);
  expect(prompt).toMatch(/now\n[^]*attached a b.txt[^]*in a[^]*in c[^]*attached src\./);
  expect(prompt).not.toMatch(/made-up secret|in env/);
  expect(shop.server.refused).toEqual([]);
});

test('Tab completes a path, and !! keeps a command from the model', async () => {
  const shop = await project({ files: { 'notes/plans.txt': 'unsaid' }, script: ['Hello.'] });
  const screen = await dashboard(shop);
  screen.type('!!cat no', tab);
  await screen.shows('❯ !!cat notes/');
  screen.type(tab);
  await screen.shows('❯ !!cat notes/plans.txt');
  screen.type(enter);
  await screen.shows('│ unsaid');
  screen.enter('Say hello');
  await screen.shows('Hello.');
  expect(promptOf(shop.server.requests[0])).not.toMatch(/unsaid|plans/);
});
