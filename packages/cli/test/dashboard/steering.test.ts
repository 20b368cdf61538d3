import { describe, expect, test } from '@jest/globals';
import { KEYS, startStrictServer, waitFor } from '@longhaul/testkit';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { bash, call, project, promptOf } from '../support/project.js';
import { ASKING, dashboard, HOLD } from './terminal.js';

const { enter, escape, down } = KEYS;
const write = (path, content) => call('write_file', { path, content });

describe('/rewind', () => {
  async function threeTurns() {
    const shop = await project({
      script: [
        ...[write('a.txt', 'one\n'), 'First answer.', write('a.txt', 'two\n'), 'Second answer.'],
        ...[write('b.txt', 'three\n'), 'Third answer.', 'Another answer.'],
      ],
    });
    const screen = await dashboard(shop, ['--yes', 'First task'], { columns: 100, rows: 60 });
    await screen.shows(/First answer.\s+■ Done/);
    for (const nth of ['Second', 'Third']) {
      screen.enter(`${nth} task`);
      await screen.shows(RegExp(`${nth} answer.\\s+■ Done`));
    }
    return { shop, screen, id: shop.ids()[0] };
  }

  async function rewind(screen, to, ...keys) {
    screen.enter('/rewind');
    await screen.shows('before which message?');
    screen.enter(to);
    await screen.shows('What goes back?');
    screen.type(...keys, enter);
  }

  test('returns the conversation and the files, twice over, and keeps the old line whole', async () => {
    const { shop, screen, id } = await threeTurns();
    const before = readFileSync(shop.logFile(id), 'utf8');
    await rewind(screen, 'Third');
    expect(await screen.shows('❯ Third task')).not.toContain('Third answer.');
    expect([shop.read('a.txt'), shop.has('b.txt')]).toEqual(['two\n', false]);

    screen.type(KEYS.ctrl('u'));
    await rewind(screen, 'Second');
    await screen.shows('❯ Second task');
    expect(shop.read('a.txt')).toBe('one\n');
    screen.enter(', differently');
    await screen.shows('Another answer.');
    const prompt = promptOf(shop.server.requests.at(-1));
    expect(prompt).toMatch(/First answer[^]*Second task, differently$/);
    expect(prompt).not.toMatch(/Second answer|Third/);

    await screen.shows(/Another answer.\s+■ Done/);
    screen.enter(`/resume ${id}`);
    await screen.shows('Third answer.');
    expect(readFileSync(shop.logFile(id), 'utf8').startsWith(before)).toBe(true);
    expect(shop.server.refused).toEqual([]);
  });

  test("asks before it overwrites the user's change, and can leave the files alone", async () => {
    const { shop, screen } = await threeTurns();
    shop.write('a.txt', 'mine\n');
    await rewind(screen, 'Second');
    await screen.shows(/Overwrite your own changes to 1 file\?[^]*a\.txt/);
    screen.type(enter);
    await screen.hides('Overwrite your own');
    expect(shop.ids()).toHaveLength(1);

    await rewind(screen, 'Second', down);
    await screen.shows('❯ Second task');
    expect([shop.read('a.txt'), shop.read('b.txt')]).toEqual(['mine\n', 'three\n']);
  });
});

test('/diff shows the changes, and follows an /undo and a /redo', async () => {
  const shop = await project({ script: [write('a.txt', 'new\n'), 'Written.'] });
  const screen = await dashboard(shop, ['--yes', 'Write it']);
  await screen.shows('■ Done');
  for (const [command, outcome, changes] of [
    ['/undo', 'Removed a.txt', 'has changed no file'],
    ['/redo', 'Restored a.txt', /▸ A a\.txt +\+1[^]*1 \+ new/],
  ]) {
    screen.enter(command);
    await screen.shows(outcome);
    screen.enter('/diff');
    await screen.shows(changes);
  }
});

test('the model that was switched to is resumed, with its gauge, unless a flag names one', async () => {
  const shop = await project({ script: () => 'Hello.', tellWindow: false });
  const first = await dashboard(shop, ['--model', 'gpt-4o', 'Say hello']);
  await first.shows(/■ Done[^]*of 128k/);
  first.enter('/model gpt-4.1');
  await first.shows(/of 1(\.\d+)?M.*gpt-4\.1\n/);
  await first.quit();
  await first.shows(/Resume with: longhaul --session \w+\n/);

  const second = await dashboard(shop, ['-c']);
  await second.shows(/of 1(\.\d+)?M.*gpt-4\.1\n/);
  await second.quit();
  for (const flags of [[], ['--model', 'o3'], []]) await shop.run('-c', ...flags, 'Again');
  expect(shop.server.requests.map(({ model }) => model)).toEqual([
    'gpt-4o',
    'gpt-4.1',
    'o3',
    'gpt-4o',
  ]);
});

test('commands that wait for a step are said to be cancelled by Esc', async () => {
  const shop = await project({ script: [bash(HOLD)] });
  const screen = await dashboard(shop, ['--yes', 'Do the work']);
  await screen.shows('│ holding');
  for (const command of ['!touch made', '/model other', '/compact']) screen.enter(command);
  await screen.shows(/(Waiting for this step to end[^]*){3}/);
  screen.type(escape);
  await screen.shows(/Cancelled !touch made\s+! Cancelled \/model\s+! Cancelled \/compact/);
  expect(shop.has('made')).toBe(false);
});

test('two queued messages, Esc and Enter: both are sent, in order', async () => {
  const shop = await project({ script: [bash(HOLD), 'Noted.'] });
  const screen = await dashboard(shop, ['--yes', 'Do the work']);
  await screen.shows('│ holding');
  screen.enter('use tabs');
  screen.enter('and commas');
  await screen.shows('queued and commas');
  screen.type(escape);
  await screen.shows('■ Interrupted');
  screen.type(enter);
  await screen.shows('Noted.');
  expect(promptOf(shop.server.requests[1])).toMatch(/use tabs\s+and commas$/);
});

test('an answer for the session does not expire, and one saved as a rule outlives it', async () => {
  const shop = await project({
    script: [bash('node -v'), bash('uname'), bash('touch a'), 'Done.', bash('touch a'), 'Again.'],
  });
  shop.configure('[permissions]\nallow = ["bash(uname *)"]');
  const screen = await dashboard(shop, ['Check the version']);
  expect(await screen.shows(ASKING)).toContain('Always allow, for 60 min');
  screen.type('T', enter);
  await screen.shows(RegExp(`\\$ touch a[^]*${ASKING}`));
  screen.type('R', enter);
  await screen.shows(/Saved .* in [^]*■ Done/);
  screen.enter('/permissions');
  const review = await screen.shows(/allow bash\(node.* for this session/);
  expect(review).toMatch(/allow: bash\(uname \*\), .*(touch|edit)/);
  await screen.quit();

  const run = await shop.longhaul('run', '--json', 'Once more');
  expect(run.events('tool.completed')).toHaveLength(1);
  expect(shop.read('.longhaul.toml')).toMatch(/^\[permissions\]\nallow = \[".+"\]\n$/);
});

test("saving a rule does not make a project's config trusted", async () => {
  const files = { '.longhaul.toml': '[permissions]\nallow = ["bash(touch *)"]\n' };
  const shop = await project({ files, script: [bash('node -v'), bash('touch a')] });
  const screen = await dashboard(shop, ['Check the version']);
  await screen.shows(ASKING);
  screen.type('R', enter);
  await screen.shows(/is not saved[^]*\$ touch a/);
  expect(shop.read('.longhaul.toml')).toBe(files['.longhaul.toml']);
});

test('the status bar has the id and follows the branch, and /name names the session', async () => {
  const shop = await project({ script: ['Hello.'] });
  const git = (...args) =>
    execFileSync('git', args, { cwd: shop.cwd, env: shop.env, stdio: 'ignore' });
  git('init', '-b', 'trunk');
  const screen = await dashboard(shop, ['Say hello']);
  await screen.shows(`trunk · ${shop.ids()[0]}`);
  git('checkout', '-b', 'fix/größe');
  screen.enter('/name The greeting');
  await screen.shows(/The greeting · [^]*fix\/größe · /);
  expect((await shop.longhaul('sessions')).stdout).toContain('The greeting');
});

test('/provider moves the session to another endpoint, which gets no key of the old one', async () => {
  const shop = await project({ script: ['First answer.'], env: { OWN_KEY: 'made-up-key-123456' } });
  const config = `base_url = "${shop.server.url}"\nmodel = "gpt-4o"\napi_key_env = "OWN_KEY"\n`;
  shop.configure(config);
  const other = await startStrictServer({ models: ['small-1'], script: ['Second answer.'] });
  try {
    const screen = await dashboard(shop, ['The first task']);
    await screen.shows('■ Done');
    for (const [typed, next] of [
      ['/provider', 'Where should it run?'],
      ['another endpoint', 'What is its address?'],
      [other.url, 'small-1'],
      ['small', 'in later sessions too?'],
      ['save', /Now using small-1. Your choice is not saved/],
      ['Go on', 'Second answer.'],
    ]) {
      screen.enter(typed);
      await screen.shows(next);
    }
    expect(promptOf(other.requests[0])).toMatch(/The first task[^]*First answer/);
    expect(JSON.stringify(shop.server.requests)).toContain('made-up-key');
    expect(JSON.stringify(other.requests)).not.toContain('made-up-key');
    expect(readFileSync(shop.configFile, 'utf8')).toBe(config);
  } finally {
    await other.close();
  }
});

test.each([
  ['', true],
  ['[behavior]\nnotifications = false', false],
])('with the config %j, the end of a run rings: %s', async (config, rings) => {
  const screen = await dashboard(await project({ config, script: ['Hello.'] }), ['Say hello']);
  await waitFor(() => screen.raw.includes(']2;■ Done'));
  await screen.quit();
  expect(screen.raw.includes('\x07\x1b]9;Longhaul: Done')).toBe(rings);
});
