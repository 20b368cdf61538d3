import { expect, test } from '@jest/globals';
import { KEYS, waitFor } from '@longhaul/testkit';
import { open } from './support/dashboard.js';
import * as e from './support/events.js';

const { enter, escape, up, down, ctrl } = KEYS;
const waiting = (since) => ({ phase: 'waiting', waitingSince: since, activity: 'Allow bash?' });

async function list(...runs) {
  const opened = open({ session: null });
  opened.publish(e.listed(...runs));
  await opened.screen.shows('All runs');
  return opened;
}

test('has each run in a row at 80 by 24, and first whoever has waited longest', async () => {
  const facts = {
    branch: 'longhaul/night',
    progress: { done: 2, total: 5 },
    context: 0.4,
    cost: 1.2,
  };
  const { screen } = await list(
    e.run('a', { ended: 'done' }),
    e.run('b', facts),
    e.run('c', waiting(9)),
    e.run('d', waiting(5)),
  );
  expect(screen.text.match(/Task \w/g)).toEqual(['Task d', 'Task c', 'Task b', 'Task a', 'Task d']);
  expect(screen.text).toMatch(/Task b +longhaul\/night +▶ Thinking +2\/5 +40% +\$1.20/);
  expect(screen.text).toContain('2 waiting · 1 at work · 1 ended');
});

test('Enter opens a run, and Esc returns, even from a question, and interrupts nothing', async () => {
  const { screen, sent, publish } = await list(e.run('a'), e.run('b'));
  screen.type(down, enter);
  await waitFor(() => sent.length);
  publish(e.SESSION, e.phase('waiting'), e.request());
  await screen.shows(/Allow bash\?[^]*esc all runs/);
  screen.type(escape);
  expect(await screen.shows('▸ Task b')).not.toContain('Allow bash?');
  expect(sent).toEqual([{ type: 'runs.open', id: 'b' }, { type: 'runs.open' }]);
});

test('a message goes to the run that was marked, though the order changes as it is written', async () => {
  const { screen, sent, publish } = await list(e.run('a'), e.run('b'));
  screen.type('use tabs');
  publish(e.listed(e.run('a'), e.run('b', waiting(5))));
  screen.type(enter);
  await screen.shows('Sent to Task a');
  expect(sent).toEqual([
    { type: 'runs.send', ids: ['a'], command: { type: 'message.send', text: 'use tabs' } },
  ]);
});

test('all that are under way can be paused and resumed at once', async () => {
  const paused = { phase: 'paused' };
  const { screen, sent, publish } = await list(
    e.run('a', paused),
    e.run('b'),
    e.run('c', { ended: 'done' }),
  );
  screen.type(up, ctrl('p'));
  await screen.shows('Pausing 2 runs');
  publish(e.listed(e.run('a', paused), e.run('b', paused)));
  screen.type(ctrl('p'));
  await screen.shows('Resuming 2 runs');
  expect(sent.map(({ ids, command }) => `${command.type} ${ids}`)).toEqual([
    'run.pause a,b',
    'run.unpause a,b',
  ]);
});

test('a command whose outcome the list cannot show is not sent to its runs', async () => {
  const { screen, sent } = await list(e.run('a'), e.run('b'));
  screen.type(up, '/undo', enter, '/report', enter);
  await screen.shows('Open a run first');
  expect(sent).toEqual([]);
});

test('scrolls through many runs', async () => {
  const { screen } = await list(...Array.from({ length: 40 }, (_, n) => e.run(`${n}`)));
  screen.type(up, up);
  expect(await screen.shows('▸ Task 39')).toContain('–40 of 40');
});
