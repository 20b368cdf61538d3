import { expect, test } from '@jest/globals';

// Loaded by its path, as pi loads it.
const example = new URL('../../../examples/pi-extension.js', import.meta.url);
const { default: loopGuard } = await import(example.href);

/** Stands in for pi: it raises the events of one call a turn, in pi's order and shapes. */
function pi() {
  const handlers = new Map();
  loopGuard({ on: (name, handler) => handlers.set(name, handler) });
  const host = { notices: [], isAborted: false };
  const context = {
    ui: { notify: (text) => host.notices.push(text) },
    abort: () => (host.isAborted = true),
  };
  const emit = (name, event = {}) => handlers.get(name)(event, context);

  async function run(command) {
    const call = { toolName: 'bash', toolCallId: 'call', input: { command } };
    await emit('turn_start');
    const blocked = await emit('tool_call', call);
    if (blocked?.block) return blocked.reason;
    const content = [{ type: 'text', text: 'No rule to make target' }];
    const changed = await emit('tool_result', { ...call, content, isError: true });
    return (changed?.content ?? content).map(({ text }) => text).join('\n');
  }
  return { host, emit, run };
}

test('the pi extension notes, blocks and stops a loop, and hears the user', async () => {
  const { host, emit, run } = pi();
  const results = [];
  while (!host.isAborted && results.length < 10) results.push(await run('make'));

  expect(results).toHaveLength(6);
  expect(results[1]).toBe('No rule to make target');
  expect(results[2]).toMatch(/^No rule to make target\n<loop-guard>/);
  expect(results[3]).toMatch(/^This call was not run/);
  expect(host.notices).toEqual([expect.stringMatching(/^Stopped in a loop/)]);

  await emit('input', { text: 'I have added the rule. Try again.' });
  expect(await run('make')).toBe('No rule to make target');
});
