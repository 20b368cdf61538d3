import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { open } from './support/dashboard.js';
import * as e from './support/events.js';

const environment = process.env;
beforeEach(() => void (process.env = {}));
afterEach(() => void (process.env = environment));

/** A dashboard, with what its terminal has been told. */
function listen(options = {}) {
  const opened = open({ options });
  const heard = { title: '', bells: 0, notifications: [] };
  const { xterm } = opened.screen;
  xterm.onTitleChange((title) => (heard.title = title));
  xterm.onBell(() => heard.bells++);
  for (const code of [9, 777]) {
    xterm.parser.registerOscHandler(code, (text) => !!heard.notifications.push(`${code};${text}`));
  }
  return { ...opened, heard };
}

test('the title follows the state, and is given back', async () => {
  const { heard, publish, dashboard } = listen();
  for (const [event, title] of [
    [e.phase('idle'), 'Idle · shop · Longhaul'],
    [e.phase('thinking'), '▶ Working · shop · Longhaul'],
    [e.request(), '? Waiting · shop · Longhaul'],
    [e.ended('error'), '■ Failed · shop · Longhaul'],
  ]) {
    publish(event);
    await waitFor(() => heard.title === title);
  }
  dashboard.close();
  await waitFor(() => heard.title === '');
  expect(heard.bells).toBe(2);
});

test.each([
  [{}, e.request(), '9;Longhaul: Allow bash git push origin main?'],
  [{}, { ...e.ended(), answer: 'It rounds.\nMore' }, '9;Longhaul: Done · shop · It rounds.'],
  [
    { VTE_VERSION: '7600' },
    e.ended('limit', 'No steps'),
    '777;notify;Longhaul;Stopped at a limit · shop · No steps',
  ],
])('with %j, a wait or an end rings once and says why', async (env, event, notification) => {
  process.env = env;
  const { heard, publish } = listen();
  publish(e.phase('thinking'), event);
  await waitFor(() => heard.notifications.length);
  expect(heard).toMatchObject({ bells: 1, notifications: [notification] });
});

test.each([
  ['the setting', { notifications: false }, [e.ended(), e.request()]],
  ['a replay', {}, [{ ...e.ended(), timestamp: 1 }]],
  ["the user's own interrupt", {}, [e.ended('interrupted')]],
  [
    'a question that is answered already',
    {},
    [e.request(), { type: 'permission.answered', id: 'p1', choice: 'allow' }],
  ],
])('nothing rings for %s', async (_, options, events) => {
  const { screen, heard, publish } = listen(options);
  publish(events, e.counters());
  await screen.shows('↑412k');
  await screen.flushed();
  expect(heard).toMatchObject({ bells: 0, notifications: [] });
});

test('in a list of runs, one that begins to wait rings', async () => {
  const { heard, publish } = listen();
  publish(e.listed(e.run('a'), e.run('b', { ended: 'done' })));
  await waitFor(() => heard.title === '1 at work · 1 ended · Longhaul');
  publish(e.listed(e.run('a', { waitingSince: 5, activity: 'Allow bash?' })));
  await waitFor(() => heard.notifications.length);
  expect(heard).toMatchObject({ bells: 1, notifications: ['9;Longhaul: Task a · Allow bash?'] });
});
