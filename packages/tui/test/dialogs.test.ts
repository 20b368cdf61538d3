import { describe, expect, test } from '@jest/globals';
import { KEYS, waitFor } from '@longhaul/testkit';
import { setTimeout as sleep } from 'node:timers/promises';
import { click, open } from './support/dashboard.js';
import * as e from './support/events.js';

const { enter, down, right, escape, pageDown, paste } = KEYS;
const READY = 'a  Allow once';

async function ask(more) {
  const opened = open();
  opened.publish(e.phase('waiting'), e.request(more));
  await opened.screen.shows(READY);
  return opened;
}

describe('the permission dialog', () => {
  test('shows the command, the reason, the pattern and the answers', async () => {
    const { screen } = await ask();
    for (const part of [
      '$ git push origin main',
      'No rule allows this command.',
      'Always remembers bash(git push *)',
      /a {2}Allow once +d {2}Deny/,
      /A {2}Always allow +D {2}Always deny/,
      /s {2}Stop the run/,
      /m {2}Deny with a message/,
    ]) {
      expect(screen.text).toMatch(part);
    }
  });

  test("shows an edit's diff, and a loop's evidence", async () => {
    const args = { path: 'cart.ts', old_string: 'unsaid' };
    const { screen } = await ask({
      kind: 'loop',
      tool: 'edit_file',
      args,
      diff: e.DIFF,
      evidence: ['the same edit, 3 times'],
    });
    expect(screen.text).toMatch(
      /Loop: let edit_file go on[^]*cart.ts[^]*the same edit, 3 times[^]*\+ {3}return round/,
    );
    expect(screen.text).not.toContain('unsaid');
  });

  test.each([
    [['a'], 'allow'],
    [['A'], 'always'],
    [['d'], 'deny'],
    [['D'], 'deny-always'],
    [['s'], 'stop'],
    [[down, right, enter], 'deny'],
    [['a', enter], 'allow'],
  ])('takes %j for %s', async (keys, choice) => {
    const { screen, sent } = await ask();
    screen.type(...keys);
    await screen.hides('Allow bash?');
    expect(sent).toEqual([{ type: 'permission.answer', id: 'p1', choice }]);
  });

  test.each([
    ['T', 'session'],
    ['R', 'project'],
  ])('says how long "always" lasts, and takes %s for the %s', async (key, scope) => {
    const { screen, sent } = await ask({ rememberMs: 3_600_000 });
    expect(screen.text).toMatch(/Always allow, for 60 min +D {2}Always deny, for 60 min/);
    screen.type(key, enter);
    expect(await waitFor(() => sent[0])).toMatchObject({ choice: 'always', scope });
  });

  test('offers to continue only in a loop', async () => {
    const plain = await ask();
    expect(plain.screen.text).not.toContain('Continue');
    plain.screen.type('c');
    await plain.screen.shows('❯ c');
    expect(plain.sent).toEqual([]);

    const loop = await ask({ kind: 'loop' });
    loop.screen.type('c');
    expect(await waitFor(() => loop.sent[0])).toMatchObject({ choice: 'continue' });
  });

  test.each(['Actually no', 'A better way', "don't", 'stop that', 'maybe later', 'aargh'])(
    'takes "%s" for a message, which Enter queues',
    async (sentence) => {
      const { screen, sent } = await ask();
      screen.type(...sentence);
      await screen.shows(`❯ ${sentence}`);
      screen.type(enter);
      expect(await screen.shows(READY)).toContain('Allow bash?');
      expect(sent).toEqual([{ type: 'message.send', text: sentence }]);
    },
  );

  test('takes a lone letter after a space for a word, however long the pauses', async () => {
    const { screen, sent } = await ask();
    screen.type('use ');
    await sleep(1200);
    screen.type('a');
    await screen.shows('❯ use a');
    expect(sent).toEqual([]);
  });

  test('forgets a marked answer once a sentence begins', async () => {
    const { screen, sent } = await ask();
    screen.type(down, 'no', enter);
    expect(await waitFor(() => sent[0])).toEqual({ type: 'message.send', text: 'no' });
  });

  test('gives a held letter to no other question', async () => {
    const { screen, sent, publish } = await ask();
    screen.type('A');
    await screen.shows('▸ A');
    publish({ type: 'permission.answered', id: 'p1', choice: 'deny' }, e.request({ id: 'p2' }));
    await sleep(1200);
    expect(sent).toEqual([]);
  });

  test('is answered by a click', async () => {
    const { screen, sent } = await ask();
    click(screen, 'Always deny');
    expect(await waitFor(() => sent[0])).toMatchObject({ choice: 'deny-always' });
  });

  test('lets a denial carry a message', async () => {
    const { screen, sent } = await ask();
    screen.type('m', 'open a pull request', enter);
    expect(await waitFor(() => sent[0])).toMatchObject({
      choice: 'deny',
      message: 'open a pull request',
    });
  });

  test('takes no Enter, paste or stray letter for an answer, nor "always" with no pattern', async () => {
    const { screen, sent } = await ask({ patterns: [] });
    screen.type(enter, 'A', paste('a'), 'x', 'a', escape);
    expect(await waitFor(() => sent[0])).toEqual({ type: 'run.interrupt' });
  });

  test('is not answered by keys that were on their way', async () => {
    const { screen, sent, publish } = open();
    await screen.shows('Idle');
    publish(e.request());
    screen.type('a', down, enter);
    await screen.shows(READY);
    expect(sent).toEqual([]);
  });

  test('lets someone who was typing go on, and keeps their text', async () => {
    const { screen, sent, publish } = open();
    screen.type('please s');
    await screen.shows('please s');
    publish(e.request());
    screen.type('a', 'y', enter);
    await screen.shows(READY);
    screen.type('d');
    expect(await screen.hides('Allow bash?')).toContain('❯ please say');
    expect(sent).toEqual([{ type: 'permission.answer', id: 'p1', choice: 'deny' }]);
  });

  test('does not let one double press answer two questions', async () => {
    const { screen, sent, publish } = await ask();
    publish(e.request({ id: 'p2', args: { command: 'rm -r build' } }));
    screen.type('a', 'a');
    await screen.shows(/rm -r build[^]*a {2}Allow once/);
    expect(sent.map(({ id }) => id)).toEqual(['p1']);
  });

  test.each([
    ['an answer from elsewhere', { type: 'permission.answered', id: 'p1', choice: 'allow' }],
    ['an agent that is idle', e.phase('idle')],
    ['the end of the run', e.ended('interrupted')],
  ])('is closed by %s', async (_, event) => {
    const { screen, sent, publish } = await ask();
    publish(event);
    await screen.hides('Allow bash?');
    expect(sent).toEqual([]);
  });

  test('hides no part of a command', async () => {
    const command = `echo safe\r\x1b[2K\u202e${'\n'.repeat(15)}rm -r src`;
    const { screen } = await ask({ args: { command } });
    expect(screen.text).toContain('echo safe␍␛[2K<U+202E>');
    expect(screen.text).toMatch(/lines 1–\d+ of 18/);
    screen.type(pageDown);
    expect(await screen.shows('rm -r src')).toContain(READY);
  });
});

describe('a menu', () => {
  const options = [
    { value: 'a', label: 'Alpha', detail: 'hosted' },
    { value: 'b', label: 'Beta', detail: 'on this machine' },
  ];
  async function choose(keys, more = {}) {
    const { screen, sent, publish } = open({ session: null });
    publish(e.notice('Pick one\nIt is saved.', { menu: { id: 'm1', options, ...more } }));
    await screen.shows(/Pick one[^]*It is saved.[^]*Alpha +hosted/);
    screen.type(...keys);
    await screen.hides('Pick one');
    return sent;
  }

  test.each([
    ['Enter', [enter], 'a'],
    ['the arrows', [down, enter], 'b'],
    ['a filter', ['MACH', enter], 'b'],
    ['Esc', [escape], undefined],
    ['nothing that is not in it', ['zzz', enter, escape], undefined],
  ])('is answered by %s', async (_, keys, value) => {
    expect(await choose(keys)).toEqual([{ type: 'menu.answer', id: 'm1', value }]);
  });

  test('takes a typed answer when it may, even one that matches an option', async () => {
    expect(await choose(['gamma', enter], { freeText: 'A name' })).toMatchObject([
      { value: 'gamma' },
    ]);
    expect(await choose(['Alp', down, enter], { freeText: 'A name' })).toMatchObject([
      { value: 'Alp' },
    ]);
  });

  test('is answered by a click, and can begin with a text to correct', async () => {
    const { screen, sent, publish } = open();
    publish(e.notice('Pick one', { menu: { id: 'm1', options } }));
    await screen.shows('Beta');
    click(screen, 'Beta');
    publish(
      e.notice('Where?', { menu: { id: 'm2', options: [], freeText: 'A host', typed: 'hots' } }),
    );
    screen.type(KEYS.ctrl('t'), enter);
    await waitFor(() => sent.length === 2);
    expect(sent.map(({ value }) => value)).toEqual(['b', 'host']);
  });

  test('scrolls through many options', async () => {
    const { screen, publish } = open();
    const many = Array.from({ length: 300 }, (_, n) => ({ value: `${n}`, label: `model-${n}` }));
    publish(e.notice('Models', { menu: { id: 'm', options: many } }));
    screen.type(KEYS.up);
    expect(await screen.shows('▸ model-299')).toContain('300/300');
  });
});
