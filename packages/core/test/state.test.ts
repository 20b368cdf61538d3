import { expect, test } from '@jest/globals';
import { AgentState, EventBus, ReactiveState, StateRegistry } from '../src/index.js';

test('a change reaches subscribers and the bus; an equal value is no change', () => {
  const bus = new EventBus();
  const state = new ReactiveState('files', ['a'], { bus, now: () => 5 });
  const [changes, events] = [[], []];
  state.subscribe((change) => changes.push(change));
  bus.subscribe((event) => events.push(event));

  state.set(['a']);
  state.update((files) => [...files, 'b']);

  const change = { name: 'files', oldValue: ['a'], newValue: ['a', 'b'], timestamp: 5 };
  expect(state.get()).toEqual(['a', 'b']);
  expect(changes).toEqual([change]);
  expect(events).toEqual([{ type: 'state.changed', ...change }]);
});

test('a subscriber that sets the state does not reorder the changes', () => {
  const state = new ReactiveState('n', 0);
  const seen = [];
  state.subscribe(({ newValue }) => newValue === 1 && state.set(2));
  state.subscribe(({ newValue }) => seen.push(newValue));
  state.set(1);
  expect(seen).toEqual([1, 2]);
});

test('a registry finds states by name, and refuses a name twice', () => {
  const registry = new StateRegistry();
  const state = registry.create('count', 1);
  expect(registry.get('count')).toBe(state);
  expect(registry.get('other')).toBeUndefined();
  expect(registry.names()).toEqual(['count']);
  expect(() => registry.create('count', 2)).toThrow('"count"');
});

test('the agent state follows a run', () => {
  const bus = new EventBus();
  const state = new AgentState(bus);
  const counters = { ...state.get().counters, inputTokens: 90, outputTokens: 9, toolCalls: 1 };
  const context = { tokens: 90, contextWindow: 100, level: 'critical', exact: true, parts: {} };

  bus.publish({ type: 'session.created', id: 's', model: 'a' });
  bus.publish({ type: 'session.updated', model: 'b', files: ['x'] });
  bus.publish({ type: 'progress.updated', current: 1, max: 4 });
  bus.publish({ type: 'context.pressure', step: 1, ...context });
  bus.publish({ type: 'counters.updated', ...counters });
  bus.publish({ type: 'phase.changed', phase: 'executing' });
  bus.publish({ type: 'tool.started', step: 1, callId: 'c', tool: 'bash', args: {} });

  expect(state.get()).toEqual({
    session: { id: 's', model: 'b' },
    phase: 'executing',
    running: true,
    step: 1,
    maxSteps: 4,
    progress: 0.25,
    currentTool: 'bash',
    counters,
    context,
  });

  bus.publish({ type: 'phase.changed', phase: 'paused' });
  expect(state.get().running).toBe(true);
  bus.publish({ type: 'run.completed', reason: 'interrupted' });
  expect(state.get()).toMatchObject({ phase: 'idle', running: false, currentTool: null });
  bus.publish({ type: 'phase.changed', phase: 'paused' });
  expect(state.get().running).toBe(false);
});

test('the agent state ignores deltas, starts over with a session, and can be disposed of', () => {
  const bus = new EventBus();
  const state = new AgentState(bus);
  const phases = [];
  state.subscribe(({ newValue }) => phases.push(newValue.phase));

  bus.publish({ type: 'phase.changed', phase: 'thinking' });
  bus.publish({ type: 'text.delta', step: 1, channel: 'text', text: 'a' });
  bus.publish({ type: 'session.created', id: 'next' });
  state.dispose();
  bus.publish({ type: 'phase.changed', phase: 'waiting' });

  expect(phases).toEqual(['thinking', 'idle']);
});
