import { expect, test } from '@jest/globals';
import { KEYS } from '@longhaul/testkit';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { project, promptOf } from '../support/project.js';
import { ASKING, dashboard } from './terminal.js';

const { up, tab, enter } = KEYS;
const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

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

test.each(['chat', 'responses', 'messages'])(
  '@ attaches an image, also after a resume: %s',
  async (api) => {
    const shop = await project({ script: ['A dot.', 'Still a dot.'] });
    shop.write('dot.png', Buffer.from(PNG, 'base64'));
    const screen = await dashboard(shop, ['--api', api, 'What is in @dot.png?']);
    await screen.shows(/attached, image\/png, 1×1[^]*■ Done/);
    await screen.quit();
    await shop.run('--api', api, '-c', 'And now?');
    expect(shop.server.requests.map((request) => JSON.stringify(request).includes(PNG))).toEqual([
      true,
      true,
    ]);
    expect(shop.server.refused).toEqual([]);
  },
);

test('an image is not attached for a model that cannot see', async () => {
  const shop = await project({ script: ['No idea.'], config: 'vision = false' });
  shop.write('dot.png', Buffer.from(PNG, 'base64'));
  const screen = await dashboard(shop, ['What is in @dot.png?']);
  await screen.shows(/Not attached.*cannot see images[^]*■ Done/);
  expect(JSON.stringify(shop.server.requests)).not.toContain(PNG);
});

test('a Markdown file of the project or the home folder is a command, and so is a skill', async () => {
  const shop = await project({
    files: {
      '.claude/commands/git/fix.md':
        '\ufeff---\r\ndescription: Fix an issue\r\nargument-hint: [number]\r\n---\r\nFix $ARGUMENTS, and only $ARGUMENTS.\r\n',
      '.agents/skills/tidy/SKILL.md': '---\ndescription: Tidies up\n---\nPut the chairs back.',
      'x.private': 'made-up secret',
    },
    config: '[permissions]\ndeny = ["read(*.private)"]',
    script: ['One.', 'Two.', 'Three.'],
  });
  symlinkSync(shop.path('x.private'), shop.path('.claude/commands/linked.md'));
  mkdirSync(join(shop.home, '.agents/commands'), { recursive: true });
  writeFileSync(join(shop.home, '.agents/commands/greet.md'), '# Greet\nSay hello.');

  const screen = await dashboard(shop);
  await screen.shows(/linked\.md\s+was\s+left\s+out/);
  screen.type('/g');
  await screen.shows(/\/git:fix \[number\] +Fix an issue\n.*\/greet \[text\] +Greet/);
  for (const [typed, answer] of [
    ['it:fix $& 12', 'One'],
    ['/greet warmly', 'Two'],
    ['/tidy the hall', 'Three'],
  ]) {
    screen.enter(typed);
    await screen.shows(RegExp(`${answer}.\\s+■ Done`));
  }
  expect(promptOf(shop.server.requests[2])).toMatch(
    /\nFix \$& 12, and only \$& 12\.\n[^]*Say hello\.\n\nwarmly[^]*the hall[^]*Put the chairs back/,
  );
});
