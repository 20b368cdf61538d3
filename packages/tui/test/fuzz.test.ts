import { expect, test } from '@jest/globals';
import { AgentState, EventBus } from '@longhaul/core';
import fc from 'fast-check';
import { Controller } from '../src/controller.js';
import { lineText, lineWidth } from '../src/text/line.js';
import * as e from './support/events.js';

const LONG = '語 🚀 \x1b[2J long\ttext\n'.repeat(12);
const options = [{ value: 'a', label: LONG, detail: LONG }];

const events = fc.constantFrom(
  { ...e.SESSION, model: LONG, cwd: LONG, name: LONG, branch: LONG },
  ...['idle', 'thinking', 'paused'].map(e.phase),
  ...['text', 'reasoning'].map((channel) => e.delta(LONG, channel)),
  e.reply(''),
  e.message(LONG),
  e.queued(LONG),
  e.queued('short'),
  e.started(LONG, { command: LONG }),
  e.printed(LONG),
  e.arriving(LONG, LONG),
  e.diffed(e.file(LONG), e.file('b', { omitted: 'binary' })),
  e.listed(e.run('a', { name: LONG, branch: LONG, activity: LONG }), e.run('b', { ended: 'done' })),
  { type: 'commands.listed', commands: [{ name: 'x'.repeat(90), description: LONG }] },
  e.completed({ output: LONG, summary: LONG }),
  e.completed({ diff: e.DIFF }),
  e.request({ reason: LONG, patterns: [LONG] }),
  e.request(),
  e.notice(LONG, { menu: { id: 'm', options, freeText: LONG } }),
  e.pressure(1, 60_000, 'critical'),
  e.compacted({ summary: LONG }),
  e.counters(),
  e.ended('error', LONG),
  { type: 'session.updated', files: [LONG, 'a.ts'] },
);
const KEY_NAMES =
  'enter escape tab up down left home end pageup pagedown shift+up shift+down backspace ' +
  'ctrl+o ctrl+j ctrl+k ctrl+w ctrl+y ctrl+t ctrl+_ ctrl+r ctrl+p ctrl+f shift+tab';
const inputs = fc.oneof(
  fc.constantFrom(...KEY_NAMES.split(' ')).map((name) => ({ type: 'key', name })),
  fc.constantFrom('/', '@', ' ', '語'.repeat(50), 'word').map((text) => ({ type: 'text', text })),
  fc.constantFrom(LONG, 'a\nb\nc\nd\ne').map((text) => ({ type: 'paste', text })),
);
const sizes = fc.record({
  width: fc.integer({ min: 30, max: 120 }),
  height: fc.integer({ min: 12, max: 40 }),
});
const actions = fc.oneof(
  fc.record({ event: events }),
  fc.record({ input: inputs }),
  fc.record({ size: sizes }),
);

test('whatever happens in whatever order, the frame fills the screen exactly', () => {
  const property = fc.property(fc.array(actions, { maxLength: 40, size: 'max' }), (story) => {
    const bus = new EventBus();
    const terminal = { size: { width: 80, height: 24 } };
    const ignore = () => {};
    const agent = new AgentState(bus);
    const controller = new Controller({
      agent,
      terminal,
      send: ignore,
      onChange: ignore,
      quit: ignore,
    });
    for (const { event, input, size = terminal.size } of story) {
      terminal.size = size;
      if (event) bus.publish(event);
      if (event) controller.onEvent({ ...event, timestamp: 0 });
      if (input) controller.onInput(input);

      const { rows, cursor = { x: 0, y: 0 } } = controller.frame(0);
      expect(rows.map(lineWidth)).toEqual(Array(size.height).fill(size.width - 1));
      expect(rows.map(lineText).join('')).not.toMatch(/\p{Cc}|NaN|undefined|Cannot draw/u);
      expect(cursor.x < size.width && cursor.y >= 0 && cursor.y < size.height).toBe(true);
    }
    controller.dispose();
  });
  fc.assert(property, { seed: 5, numRuns: 150 });
});
