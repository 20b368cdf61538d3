import { expect, test } from '@jest/globals';
import { KEYS, waitFor } from '@longhaul/testkit';
import { open } from './support/dashboard.js';
import * as e from './support/events.js';

const { ctrl, enter, escape } = KEYS;
const types = (sent) => sent.map(({ type }) => type);

test('Esc interrupts a run, and keeps the draft', async () => {
  const { screen, sent, publish } = open();
  publish(e.phase('thinking'));
  screen.type('a draft', escape);
  expect(await waitFor(() => sent[0])).toEqual({ type: 'run.interrupt' });
  await screen.shows('❯ a draft');
});

test('an Alt key is not an Esc', async () => {
  const { screen, sent, publish } = open();
  publish(e.phase('thinking'));
  screen.type('\x1b.', '\x1b\x1b[A', 'typed');
  await screen.shows('❯ typed');
  expect(sent).toEqual([]);
});

test('Ctrl+P is pausing until the agent has paused, and then resumes', async () => {
  const { screen, sent, publish } = open();
  publish(e.phase('executing'));
  screen.type(ctrl('p'));
  await screen.shows('pausing…');
  publish(e.phase('paused'));
  expect(await screen.shows('Paused')).not.toContain('pausing');
  screen.type(ctrl('p'));
  await waitFor(() => sent.length === 2);
  expect(types(sent)).toEqual(['run.pause', 'run.unpause']);
});

test('a second Ctrl+P cancels a pause that has not begun', async () => {
  const { screen, sent, publish } = open();
  publish(e.phase('executing'));
  screen.type(ctrl('p'));
  await screen.shows('pausing…');
  screen.type(ctrl('p'));
  await screen.hides('pausing…');
  expect(types(sent)).toEqual(['run.pause', 'run.unpause']);
});

test('Ctrl+C clears the input, and quits only when pressed twice in a row', async () => {
  const { screen } = open();
  screen.type('a draft', ctrl('c'));
  expect(await screen.shows('Ctrl+C again to quit')).not.toContain('a draft');
  screen.type('more', ctrl('c'), 'still here');
  await screen.shows('❯ still here');
});

test.each([
  ['Ctrl+C twice', [ctrl('c'), ctrl('c')]],
  ['Ctrl+D', [ctrl('d')]],
  ['/quit', ['/quit', enter]],
])('%s restores the terminal and sends nothing, even in a run', async (_, keys) => {
  const { screen, sent, publish, dashboard } = open();
  publish(e.phase('thinking'));
  await screen.shows('Thinking');
  expect([screen.isRestored, screen.input.isRaw]).toEqual([false, true]);
  screen.type(...keys);
  await dashboard.closed;
  await screen.flushed();
  expect([screen.isRestored, screen.input.isRaw]).toEqual([true, false]);
  expect(sent).toEqual([]);
});

test('a closed dashboard neither draws nor listens', async () => {
  const { screen, sent, publish, dashboard } = open();
  dashboard.close();
  dashboard.close();
  const { raw } = screen;
  publish(e.notice('too late'));
  screen.type('hello', enter);
  screen.resize(100, 30);
  await open().screen.shows('Idle');
  expect([screen.raw, sent]).toEqual([raw, []]);
});

test('the end of the input closes it', async () => {
  const { screen, dashboard } = open();
  screen.input.end();
  await dashboard.closed;
  expect(screen.input.isRaw).toBe(false);
});
