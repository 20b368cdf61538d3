import { expect, test } from '@jest/globals';
import { EventBus } from '../src/index.js';

const notice = (message) => ({ type: 'notice.raised', level: 'info', message }) as const;

function heardBy(bus) {
  const heard = [];
  const stop = bus.subscribe('notice.raised', (event) => heard.push(event.message));
  return { heard, stop };
}

test('a listener gets one type or all, stamped by the clock, until it unsubscribes', () => {
  const bus = new EventBus({ now: () => 7 });
  const all = [];
  bus.subscribe((event) => all.push(event));
  const { heard, stop } = heardBy(bus);

  bus.publish(notice('a'));
  bus.publish({ type: 'step.started', step: 1, timestamp: 3 });
  stop();
  bus.publish(notice('b'));

  expect(heard).toEqual(['a']);
  expect(all.map(({ type, timestamp }) => [type, timestamp])).toEqual([
    ['notice.raised', 7],
    ['step.started', 3],
    ['notice.raised', 7],
  ]);
});

test('listeners that throw or reject are reported, and harm nobody', async () => {
  const errors = [];
  const bus = new EventBus({
    onError(error) {
      errors.push(error.message);
      throw error;
    },
  });
  bus.subscribe(() => {
    throw new Error('sync');
  });
  bus.subscribe(() => Promise.reject(new Error('async')));
  const { heard } = heardBy(bus);

  bus.publish(notice('a'));
  await Promise.resolve();

  expect(heard).toEqual(['a']);
  expect(errors).toEqual(['sync', 'async']);
});

test('an event published during a delivery comes after it for every listener', () => {
  const bus = new EventBus();
  const before = heardBy(bus);
  bus.subscribe('notice.raised', ({ message }) => message === 'a' && bus.publish(notice('b')));
  const after = heardBy(bus);

  bus.publish(notice('a'));

  expect([before.heard, after.heard]).toEqual([
    ['a', 'b'],
    ['a', 'b'],
  ]);
});

test('unsubscribing during a delivery takes effect at once and skips nobody else', () => {
  const bus = new EventBus();
  const stopSelf = bus.subscribe(() => {
    stopSelf();
    removed.stop();
  });
  const removed = heardBy(bus);
  const kept = heardBy(bus);

  bus.publish(notice('a'));

  expect([removed.heard, kept.heard]).toEqual([[], ['a']]);
});

test('one function subscribed twice is two subscriptions', () => {
  const bus = new EventBus();
  let calls = 0;
  const listener = () => calls++;
  bus.subscribe(listener);
  bus.subscribe(listener)();
  bus.publish(notice('a'));
  expect(calls).toBe(1);
});

test('a slow reader iterates over every event in order', async () => {
  const bus = new EventBus();
  const read = [];
  const reading = (async () => {
    for await (const { message } of bus) {
      await new Promise(setImmediate);
      if (read.push(message) === 3) break;
    }
  })();
  for (const message of 'abcd') bus.publish(notice(message));
  await reading;
  expect(read).toEqual(['a', 'b', 'c']);
});

test('closing an iterator releases a waiting reader', async () => {
  const iterator = new EventBus()[Symbol.asyncIterator]();
  const waiting = iterator.next();
  await iterator.return();
  expect(await waiting).toEqual({ done: true, value: undefined });
});
