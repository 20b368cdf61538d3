import { expect, test } from '@jest/globals';
import { RunControl } from '../src/index.js';

const settled = (promise) =>
  Promise.race([promise, new Promise((resolve) => setImmediate(resolve, 'held'))]);

test('a pause aborts nothing and holds the gate until resumed', async () => {
  const control = new RunControl();
  expect(await control.gate()).toBe(true);

  control.pause();
  const gate = control.gate();
  expect([await settled(gate), control.signal.aborted]).toEqual(['held', false]);

  control.resume();
  expect(await gate).toBe(true);
});

test('a pause straight after a resume still holds', async () => {
  const control = new RunControl();
  control.pause();
  const gate = control.gate();
  control.resume();
  control.pause();
  expect(await settled(gate)).toBe('held');
});

test('a stop opens a paused gate, carries its reason, and is final', async () => {
  const control = new RunControl();
  control.pause();
  const gate = control.gate();
  control.stop('enough');
  control.pause();

  expect(await gate).toBe(false);
  expect([control.stopped, control.paused, control.signal.reason]).toEqual([true, false, 'enough']);
});
