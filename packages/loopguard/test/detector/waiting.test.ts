import { describe, expect, test } from '@jest/globals';
import { DoomLoopDetector, LoopGuard } from '../../src/index.js';
import { drive, edit, fails, firstAt, raised, replay, sh, times, use } from '../support.js';

const keys = (text, duration, screen = '') => use('terminal', { keys: text, duration }, screen);

describe('twenty minutes of waiting raise nothing', () => {
  const seconds = (n) => ({ durationMs: n * 1000 });
  test.each([
    ['empty keys with a duration', () => keys('', 30, 'New output:')],
    ['durations that vary', (i) => keys('', 10 + i)],
    ['a screen that mentions an error', () => keys('', 30, 'cc: cannot inline error.c')],
    ['a time in milliseconds', () => use('write_stdin', { chars: '', yield_time_ms: 30_000 }, '')],
    ['an empty command', () => sh('', '[The command has no new output after 30 seconds.]')],
    ['a call that is told to block', () => use('task', { block: true, timeout: 30_000 }, 'idle')],
    ['a call that simply takes long', () => sh('./await-deploy', 'not live', seconds(30))],
    ['sleeps that grow', (i) => sh(`sleep ${10 + i}; tail -1 log`, 'compiling error.c')],
    ['a sleep in a wrapper', () => use('shell', { command: ['sh', '-lc', 'sleep 30; ls'] }, 'a')],
    [
      'no keys at all',
      () => use('write_stdin', { session_id: 1, yield_time_ms: 30_000 }, 'Output:'),
    ],
    ['a line that is not in the log yet', () => fails('sleep 30; grep DONE log', 'Exit code 1')],
    [
      'a table with one job left',
      () => fails('sleep 30; checks', `${'a\tpass\n'.repeat(80)}b\tpending`),
    ],
    ['a server that is not up yet', () => fails('sleep 30; curl localhost', 'Connection refused')],
  ])('%s', (_, make) => {
    expect(raised(times(40, make))).toEqual([]);
  });

  test('short waits and then long ones', () => {
    expect(raised([...times(100, () => keys('', 5)), ...times(6, () => keys('', 120))])).toEqual(
      [],
    );
  });

  test('a tool that is declared to wait', () => {
    const tries = times(40, () => use('job', { do: 'hold' }, 'no news', seconds(5)));
    const tools = { job: { waits: (args) => args.do === 'hold' } };
    expect(firstAt('confirmed', tries)).toBe(6);
    expect(raised(tries, new DoomLoopDetector({ tools }))).toEqual([]);
  });
});

test.each([10, 60, 240])('waits of %i s on a dead screen run, get notes, and end', async (s) => {
  const decisions = await drive(
    new LoopGuard(),
    times(400, () => keys('', s)),
  );
  const minutesUntil = (found) => Math.round(((decisions.findIndex(found) + 1) * s) / 60);
  expect(decisions.every(({ ran }) => ran)).toBe(true);
  expect(minutesUntil(({ message }) => message)).toBe(28);
  expect([55, 56]).toContain(minutesUntil(({ decision }) => decision === 'stop'));
  expect(decisions.at(-2).message).toMatch(/5\d minutes of waiting.*still alive/s);
});

test('a job that says that it is running gets many checks, however long each wait', () => {
  const poll = (seconds) => times(400, () => sh(`sleep ${seconds}; job status`, 'running'));
  expect([1, 20, 600].map((s) => firstAt('confirmed', poll(s)))).toEqual([330, 165, 54]);
});

test('long waits on an error get an early warning, and are stopped by the time', () => {
  const polls = times(100, () => fails('sleep 60; ./health', 'Error: 2 of 3 nodes are up'));
  expect([firstAt('likely', polls), firstAt('confirmed', polls)]).toEqual([8, 55]);
});

test('slow calls that each do something new go on for hours', () => {
  expect(raised(times(200, (i) => sh(`encode ${i}.mov`, '', { durationMs: 90_000 })))).toEqual([]);
});

test.each([
  ['empty keys that let no time pass', () => keys('', 0.1, 'me@box:~$')],
  ['a slow failure', () => sh('make', 'Broken', { isError: true, durationMs: 90_000 })],
])('%s is no wait', (_, make) => {
  expect(firstAt('confirmed', times(6, make))).toBe(6);
});

test('slow tests do not excuse edits that undo each other', () => {
  const flip = (i) => (i % 2 ? edit('a', 'y', 'x') : edit('a', 'x', 'y'));
  const tries = times(7, (i) => [flip(i), sh('make', 'fine', { durationMs: 60_000 })]);
  expect(replay(tries).at(-2)).toMatchObject({ status: 'confirmed', kind: 'edit-revert' });
});
