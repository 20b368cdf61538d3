import { readFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { expect, test } from '@jest/globals';
import { ConsolePermissionPromptHandler, LoopGuard, PermissionManager } from '../../src/index.js';
import { attempt, drive, fails, read, sh, times } from '../support.js';

const ls = sh('ls', 'a b');
const kinds = (decisions) => decisions.map(({ decision }) => decision).join(' ');

test('a model that keeps asking for a skipped call gets a note, skips, then a stop', async () => {
  const decisions = await drive(
    new LoopGuard(),
    times(99, () => ls),
  );
  expect(kinds(decisions)).toBe('proceed proceed proceed skip skip stop');
  expect(decisions.map(({ message }) => message)).toEqual([
    '',
    '',
    expect.stringMatching(/made 3 times.*try another way/s),
    expect.stringMatching(/was not run.*"ls"} → a b.*try another way/s),
    expect.stringContaining('was not run'),
    expect.stringContaining('stopped because of a loop'),
  ]);
  expect(decisions[3].cause).toBe('loop');
  expect(decisions[5]).toMatchObject({ cause: 'loop', verdict: { status: 'confirmed' } });
});

test.each([
  ['two calls in turn', 13, (i) => read(`${i % 2}`)],
  ['one error under changing arguments', 12, (i) => fails(`try ${i}`, 'No licence')],
  ['one error that quotes them', 12, (i) => fails(`cat f${i}`, `cat: f${i}: No such file`)],
])('%s: a note, then a stop within %i steps', async (_, limit, make) => {
  const decisions = await drive(new LoopGuard(), times(99, make));
  expect(decisions.length).toBeLessThanOrEqual(limit);
  expect(decisions.at(-1)).toMatchObject({ decision: 'stop', cause: 'loop' });
  expect(decisions.some(({ decision, message }) => decision === 'proceed' && message)).toBe(true);
});

test('after a warning, something else runs, and then so does the old call', async () => {
  const decisions = await drive(new LoopGuard(), [...times(5, () => ls), sh('touch c', ''), ls]);
  expect(kinds(decisions.slice(4))).toBe('skip proceed proceed');
  expect(decisions.at(-1).message).toBe('');
});

test("the guard's own note does not make a result look new", async () => {
  const guard = new LoopGuard();
  const seen = [];
  let output = 'Error: locked';
  for (let i = 0; i < 6; i++) {
    const call = { tool: 'bash', args: { command: `open ${i} '</loop-guard>'` } };
    const { message, verdict } = await guard.afterToolExecution(call, { output });
    output = `Error: locked\n\n${message}`;
    seen.push(verdict.count);
  }
  expect(seen).toEqual([0, 0, 3, 4, 5, 6]);
});

test('three copies in each message stop at the same step as one', async () => {
  const guard = new LoopGuard();
  const steps = [];
  for (let step = 0; step < 6; step++) {
    steps.push(kinds(await Promise.all(times(3, () => attempt(guard, { ...ls, step })))));
  }
  expect(steps.slice(2)).toEqual(['proceed', 'skip', 'skip', 'stop'].map((d) => `${d} ${d} ${d}`));
});

test('a prompt that is due with nobody at the terminal neither hangs nor keeps the loop alive', async () => {
  const prompt = new ConsolePermissionPromptHandler({
    input: new PassThrough().end(),
    output: new PassThrough().resume(),
  });
  const decisions = await drive(
    new LoopGuard({ prompt }),
    times(99, () => ls),
  );
  expect(kinds(decisions)).toBe('proceed proceed proceed skip skip skip stop');
});

test('a question is a skip that names the rule that would allow the call', async () => {
  const guard = new LoopGuard({ permissions: new PermissionManager() });
  const decision = await attempt(guard, sh('npm test', ''));
  expect(decision).toMatchObject({ decision: 'skip', cause: 'denied' });
  expect(decision.message).toContain('bash(npm test');
});

test('a denial skips one call, and denials without end are a loop', async () => {
  const permissions = new PermissionManager({ deny: ['bash(git push *)'] });
  const pushes = times(99, (i) => sh(`git push origin b${i}`, ''));
  const decisions = await drive(new LoopGuard({ permissions }), pushes);
  expect(decisions[0]).toMatchObject({ decision: 'skip', cause: 'denied' });
  expect(decisions[0].message).toContain('bash(git push *)');
  expect(decisions.at(-1)).toMatchObject({ decision: 'stop', cause: 'loop' });
  expect(decisions.length).toBeLessThanOrEqual(12);
  expect(decisions.some(({ ran }) => ran)).toBe(false);
});

test('a loop is caught across processes', async () => {
  const decisions = [];
  let state;
  for (let i = 0; i < 6; i++) {
    const guard = new LoopGuard({ state });
    decisions.push(await attempt(guard, ls));
    state = JSON.parse(JSON.stringify(guard));
  }
  expect(kinds(decisions)).toBe('proceed proceed proceed skip skip stop');
});

test('bad options and foreign state are refused', () => {
  expect(() => new LoopGuard({ cooldownMs: -1 })).toThrow('cooldownMs must be 0 or more');
  const state = new LoopGuard().detector.toJSON();
  expect(() => new LoopGuard({ state })).toThrow('not from LoopGuard.toJSON()');
});

test('state that release 0.1.0 stored goes on where it left off', async () => {
  const state = JSON.parse(readFileSync(new URL('state-0.1.0.json', import.meta.url), 'utf8'));
  const guard = new LoopGuard({ state, permissions: new PermissionManager() });
  const make = fails('make', 'Error: no rule');
  expect(guard.detector.record(make, make)).toMatchObject({ kind: 'exact-repeat', count: 4 });
  expect(await attempt(guard, make)).toMatchObject({ decision: 'skip', cause: 'loop' });
  expect((await attempt(guard, sh('make all', ''))).ran).toBe(true);
});

test.each([
  [{ tool: 'bash', input: { command: 'git push' } }, 'pass "input" as "args"'],
  [{ tool: 'bash', arguments: '{}' }, 'pass "arguments" as "args"'],
  [{ tool: 'bash', command: 'git push' }, 'pass "command" as "args"'],
  [{ name: 'bash', args: {} }, '"tool" must be the name'],
  [undefined, '"tool" must be the name'],
])('the call %j is refused by name', async (call, cause) => {
  const error = { name: 'TypeError', message: expect.stringContaining(cause) };
  await expect(new LoopGuard().beforeToolExecution(call)).rejects.toMatchObject(error);
  expect(() => new PermissionManager().check(call)).toThrow(cause);
  expect(() => new LoopGuard().detector.record(call, ls)).toThrow(cause);
});

test.each([
  ['a b', 'as "output"'],
  [undefined, 'as "output"'],
  [new Error('Offline'), 'as "output"'],
  [Promise.resolve({ output: 'a b' }), 'as "output"'],
  [{ content: 'a b' }, 'has "content" and no "output"'],
  [{ error: 'Down' }, 'has "error" and no "output"'],
  [{ output: '', world: {} }, '"world" of a result must be a string'],
])('the result %j is refused by name', async (result, cause) => {
  const error = { name: 'TypeError', message: expect.stringContaining(cause) };
  await expect(new LoopGuard().afterToolExecution(ls, result)).rejects.toMatchObject(error);
});

test.each([
  [{ tool: 'next', input: {} }, { output: 'a' }],
  [{ tool: 'next', input: undefined }, { output: 'a' }],
  [ls, { error: null, isError: false }],
  [ls, { error: 'Down', isError: true }],
  [ls, { error: new Error('Down'), isError: true, code: 7 }],
])('the call %j with the result %j hides nothing, and is judged', async (call, result) => {
  const guard = new LoopGuard();
  const decisions = [];
  for (let i = 0; i < 6; i++) decisions.push(await guard.afterToolExecution(call, result));
  expect(decisions.findIndex(({ decision }) => decision === 'stop')).toBe(5);
});

test('the error of a failed call is its output', () => {
  const { detector } = new LoopGuard();
  detector.record(ls, { error: 'Down', isError: true });
  expect(detector.recentCalls()).toMatchObject([{ output: 'Down', isError: true }]);
});
