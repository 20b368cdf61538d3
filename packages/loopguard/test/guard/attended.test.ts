import { setImmediate as tick } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { LoopGuard, PermissionManager } from '../../src/index.js';
import { answering, attempt, drive, fails, read, sh, times } from '../support.js';

const make = sh('make', 'Nothing to do');
const loop = (n) => times(n, () => make);
const kinds = (decisions) => decisions.map(({ decision }) => decision).join(' ');
const withPermissions = (prompt, options?) =>
  new LoopGuard({ prompt, permissions: new PermissionManager(), ...options });

describe('about a loop', () => {
  test('asks with the evidence, once for each try', async () => {
    const prompt = answering('allow');
    const decisions = await drive(new LoopGuard({ prompt, cooldownMs: 0 }), loop(7));
    expect(decisions.every(({ ran, decision }) => ran && decision === 'proceed')).toBe(true);
    expect(prompt.requests).toHaveLength(4);
    expect(prompt.requests[0]).toMatchObject({ kind: 'loop', call: make, patterns: [] });
    expect(prompt.requests[0].evidence).toHaveLength(4);
  });

  test.each([
    [4999, 'skip'],
    [5000, 'proceed'],
  ])('%i ms after a question, a likely loop gets a %s', async (elapsed, decision) => {
    let clock = 0;
    const guard = new LoopGuard({ prompt: answering('allow'), now: () => clock });
    await drive(guard, loop(4));
    clock += elapsed;
    expect((await attempt(guard, make)).decision).toBe(decision);
    expect(await attempt(guard, make)).toMatchObject({
      ran: true,
      verdict: { status: 'confirmed' },
    });
  });

  test.each([
    ['calls', loop(30)],
    ['a cycle', times(30, (i) => read(`${i % 3}`))],
    ['errors', times(30, (i) => fails(`get ${i}`, 'Offline'))],
  ])('"continue" ends the questions about these %s alone', async (_, tries) => {
    const prompt = answering('continue', 'stop');
    const guard = new LoopGuard({ prompt, cooldownMs: 0 });
    expect((await drive(guard, tries)).filter(({ ran }) => ran)).toHaveLength(30);
    expect(prompt.requests).toHaveLength(1);
    const other = await drive(
      guard,
      times(9, () => read('other')),
    );
    expect(kinds(other)).toBe('proceed proceed proceed stop');
    expect(other.at(-1).cause).toBe('user');
  });

  test('a denial skips the call and passes on the advice', async () => {
    const prompt = answering({ choice: 'deny', message: 'Use ninja.' });
    const last = (await drive(new LoopGuard({ prompt }), loop(4))).at(-1);
    expect(last).toMatchObject({ decision: 'skip', cause: 'loop' });
    expect(last.message).toContain('Use ninja.');
  });

  test('a loop that shows only in results can be stopped there', async () => {
    const guard = new LoopGuard({ prompt: answering('stop') });
    const decisions = await drive(
      guard,
      times(9, (i) => fails(`get ${i}`, 'Offline')),
    );
    expect(decisions[3]).toMatchObject({ decision: 'stop', cause: 'user', ran: true });
  });

  test('copies within one message cost one question', async () => {
    const prompt = answering('allow');
    const guard = new LoopGuard({ prompt, cooldownMs: 0 });
    await drive(guard, loop(3));
    const decisions = await Promise.all(times(3, () => attempt(guard, { ...make, step: 3 })));
    expect(kinds(decisions)).toBe('proceed proceed proceed');
    expect(prompt.requests).toHaveLength(1);
  });

  test('a handler that allows everything does not turn off the guard without promptForLoops', async () => {
    const prompt = answering('allow');
    const decisions = await drive(withPermissions(prompt, { promptForLoops: false }), loop(99));
    expect(kinds(decisions)).toBe('proceed proceed proceed skip skip stop');
    expect(prompt.requests.map(({ kind }) => kind)).toEqual(times(3, () => 'permission'));
  });

  test('a yes to a loop is no permission, and a permission is no yes to a loop', async () => {
    const prompt = answering('allow', 'allow', 'allow', 'allow', 'deny');
    const decisions = await drive(withPermissions(prompt), loop(4));
    expect(prompt.requests.slice(3, 5).map(({ kind }) => kind)).toEqual(['loop', 'permission']);
    expect(decisions[3]).toMatchObject({ cause: 'denied', ran: false });
  });
});

describe('about a permission', () => {
  test.each([
    ['allow', 'proceed proceed', 2],
    ['always', 'proceed proceed', 1],
    ['deny', 'skip skip', 2],
    ['deny-always', 'skip skip', 1],
    ['continue', 'skip skip', 2],
    ['yes please', 'skip skip', 2],
    ['stop', 'stop stop', 1],
  ])('%s, for two parallel calls, gives %s after %i questions', async (choice, expected, asked) => {
    const prompt = answering(choice);
    const guard = withPermissions(prompt);
    expect(kinds(await Promise.all(times(2, () => attempt(guard, make))))).toBe(expected);
    expect(prompt.requests).toHaveLength(asked);
  });

  test('remembered answers travel in the state', async () => {
    const guard = withPermissions(answering('always'));
    await attempt(guard, make);
    const state = JSON.parse(JSON.stringify(guard));
    expect((await attempt(withPermissions(undefined, { state }), make)).ran).toBe(true);
  });

  test.each([
    [undefined, 2],
    ['session', 1],
  ])('"always" with the scope %s is asked for %i times in two hours', async (scope, asked) => {
    let clock = 0;
    const prompt = answering({ choice: 'always', scope });
    const guard = new LoopGuard({
      prompt,
      permissions: new PermissionManager({ now: () => clock }),
    });
    await attempt(guard, make);
    clock += 7_200_000;
    await attempt(guard, make);
    expect(prompt.requests).toHaveLength(asked);
    expect(prompt.requests[0].rememberMs).toBe(3_600_000);
  });

  test('a deny rule is never put to the handler', async () => {
    const prompt = answering('allow');
    const permissions = new PermissionManager({ deny: ['bash(make *)'] });
    expect((await attempt(new LoopGuard({ prompt, permissions }), make)).ran).toBe(false);
    expect(prompt.requests).toEqual([]);
  });
});

describe('a handler', () => {
  const boom = () => {
    throw new Error('No display');
  };
  test.each([boom, async () => boom(), async () => undefined, async () => null])(
    'that fails is never a yes: %s',
    async (prompt) => {
      expect((await attempt(withPermissions({ prompt }), make)).ran).toBe(false);
      const decisions = await drive(new LoopGuard({ prompt: { prompt } }), loop(99));
      expect(kinds(decisions)).toBe('proceed proceed proceed skip skip stop');
    },
  );

  test('gets one question at a time, and holds up no call that needs none', async () => {
    const open = [];
    const guard = withPermissions({ prompt: () => new Promise((resolve) => open.push(resolve)) });
    const pending = ['a', 'b', 'c'].map((name) => attempt(guard, sh(`./${name}`, name)));
    expect((await attempt(guard, read('README.md'))).ran).toBe(true);
    for (let i = 0; i < 3; i++) {
      await tick();
      expect(open).toHaveLength(i + 1);
      open[i]({ choice: i === 1 ? 'deny' : 'allow' });
    }
    expect(kinds(await Promise.all(pending))).toBe('proceed skip proceed');
  });

  test('that ignores an abort blocks nothing, and its late yes counts for nothing', async () => {
    const open = [];
    const guard = withPermissions({ prompt: () => new Promise((resolve) => open.push(resolve)) });
    const controller = new AbortController();
    const pending = times(2, () => attempt(guard, make, { signal: controller.signal }));
    await tick();
    controller.abort();
    open[0]({ choice: 'always' });
    expect((await Promise.all(pending)).map(({ cause }) => cause)).toEqual(['aborted', 'aborted']);
    expect(guard.detector.recentCalls()).toEqual([]);

    const next = attempt(guard, make);
    await tick();
    open[1]({ choice: 'allow' });
    expect((await next).ran).toBe(true);
  });
});
