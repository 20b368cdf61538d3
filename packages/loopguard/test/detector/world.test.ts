import { describe, expect, test } from '@jest/globals';
import { DoomLoopDetector, LoopGuard } from '../../src/index.js';
import { drive, fails, firstAt, raised, replay, sh, times, use } from '../support.js';

const TAKE_NEXT = 'mv "inbox/$(ls inbox | head -1)" done/';
const replace = (path, from, to) =>
  use('edit_file', { path, edits: [{ old_text: from, new_text: to }] }, 'Edited.');
const patch = (path, from, to) =>
  use(
    'apply_patch',
    { input: `*** Begin Patch\n*** Update File: ${path}\n@@\n-${from}\n+${to}\n*** End Patch` },
    'Done.',
  );

describe('with a fingerprint of the world', () => {
  test('a quiet command works through a queue, and is stopped once that is empty', async () => {
    const tries = times(99, (i) => sh(TAKE_NEXT, '', { world: `${Math.min(i, 59)} done` }));
    const decisions = await drive(new LoopGuard(), tries);
    expect(decisions.findIndex(({ message }) => message)).toBe(61);
    expect(decisions).toHaveLength(65);
  });

  test('copies within one step each count if they move it', () => {
    const steps = times(40, (i) => sh(TAKE_NEXT, '', { world: `${i}`, step: Math.floor(i / 4) }));
    expect(raised(steps)).toEqual([]);
  });

  test.each([2, 3, 7])('going round %i states is a loop, whatever is said', (states) => {
    const tries = times(6 * states, (i) => [
      sh(`./try ${i}`, `sample ${i}`, { world: `${i % states}` }),
      ...times(8, (k) => sh(`cat notes/${i}/${k}`, `note ${i} ${k}`)),
    ]);
    expect(replay(tries).at(-9)).toMatchObject({ status: 'confirmed', kind: 'edit-revert' });
  });

  test.each([
    ['undoing many changes, one by one', [...'abcdefghijihgfedcba']],
    ['taking back each of many experiments', [...'abacadaeafagahaia']],
    ['comparing with the old code after each change', [...'abab', ...'cac', ...'dad', ...'eae']],
  ])('spares %s', (_, worlds) => {
    expect(raised(worlds.map((world, i) => sh(`./step ${i}`, '', { world })))).toEqual([]);
  });

  test('spares changes by any program beside an old failure', () => {
    const tries = times(40, (i) => [
      sh(`./codemod ${i}`, '', { world: `${i}` }),
      sh('make', 'FAIL z', { isError: true, world: `${i}` }),
    ]);
    expect(raised(tries)).toEqual([]);
  });

  test('a file that only grows is no progress', () => {
    const tries = times(6, (i) => sh("echo 'import os' >> a.py", '', { world: `${i}` }));
    expect(replay(tries).at(-1)).toMatchObject({ status: 'confirmed', kind: 'same-write' });
  });

  test('a failure that only writes a new log each time ends too', () => {
    const tries = times(40, (i) => sh('make', 'Broken', { isError: true, world: `${i}` }));
    expect([firstAt('suspicious', tries), firstAt('confirmed', tries)]).toEqual([9, 36]);
  });

  test('the states survive in stored state', () => {
    let state;
    const verdicts = times(12, (i) => {
      const detector = new DoomLoopDetector({ state });
      const call = sh(`./try ${i}`, `${i}`, { world: `${i % 2}` });
      const verdict = detector.record(call, call);
      state = JSON.parse(JSON.stringify(detector));
      return verdict;
    });
    expect(verdicts.at(-1).status).toBe('confirmed');
  });
});

describe.each([
  ['a list of edits', replace],
  ['a patch', patch],
])('by text alone, %s', (_, change) => {
  test('renames in 30 files beside one failing check', () => {
    const tries = times(30, (i) => [change(`src/${i}.ts`, 'db', 'store'), fails('make', 'FAIL')]);
    expect(raised(tries)).toEqual([]);
  });

  test('is caught going back and forth', () => {
    const flip = (i) => (i % 2 ? change('a.ts', 'y', 'x') : change('a.ts', 'x', 'y'));
    const tries = times(7, (i) => [flip(i), sh('make', `sample ${i}`)]);
    expect(replay(tries).at(-2)).toMatchObject({ status: 'confirmed', kind: 'edit-revert' });
  });
});

test('by text alone, the shell renames in 30 files beside one failing check', () => {
  const tries = times(30, (i) => [sh(`sed -i s/db/store/ src/${i}.ts`, ''), fails('make', 'FAIL')]);
  expect(raised(tries)).toEqual([]);
});

describe('a tool that declares what it edits', () => {
  const declared = () => new DoomLoopDetector({ tools: { set: { edits: ({ doc }) => [doc] } } });
  const set = (doc, value) => use('set', { doc, value }, 'Stored.');

  test('may work through many things beside an old failure', () => {
    const tries = times(30, (i) => [set(`d${i}`, 1), fails('validate', 'Invalid')]);
    expect(firstAt('confirmed', tries)).toBeGreaterThan(0);
    expect(raised(tries, declared())).toEqual([]);
  });

  test('may be called without the argument that names it', () => {
    const tries = times(6, () => use('set', { value: 1 }, 'Error: doc is required'));
    expect(replay(tries, declared()).at(-1)).toMatchObject({ status: 'confirmed' });
  });

  test('is caught going back and forth', () => {
    const tries = times(8, (i) => [set('d', i % 2), sh('render', `sample ${i}`)]);
    expect(replay(tries, declared()).at(-2)).toMatchObject({ status: 'confirmed' });
  });
});
