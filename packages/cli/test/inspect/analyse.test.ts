import { expect, test } from '@jest/globals';
import { countRequest } from '@longhaul/compaction';
import { LoopGuard } from '@longhaul/loopguard';
import { inspectTranscript } from '../../src/frontends/inspect/analyse/inspection.js';
import { report } from '../../src/frontends/inspect/report/report.js';
import { ask, reading, result, stuck, times, user } from './transcripts.js';

const TASK = [{ role: 'system', content: 'Be brief.' }, user('Fix the build')];
const format = { id: 'openai-chat', name: 'OpenAI chat messages' };
const inspect = (rest, options?) =>
  inspectTranscript({ format, messages: [...TASK, ...rest] }, options);
const plain = (_, text) => text;

test('the parts add up to what the API would count, at every step', async () => {
  const tools = [{ type: 'function', function: { name: 'bash', description: 'Runs a command.' } }];
  const request = { model: 'gpt-4o', tools, messages: [...TASK, ...reading(2), ...stuck(1)] };
  const { tokens, exact } = await inspectTranscript({ ...request, format });
  const countUpTo = (end) => countRequest({ ...request, messages: request.messages.slice(0, end) });

  expect(exact).toBe(true);
  expect(tokens.byStep).toEqual([2, 4, 6, 8].map(countUpTo));
  expect(tokens.total).toBe(countUpTo(8));
  expect(tokens.byRole.reduce((sum, row) => sum + row.tokens, tokens.overhead)).toBe(tokens.total);
  expect(tokens.byTool).toMatchObject([
    { tool: 'read_file', calls: 2 },
    { tool: 'bash', calls: 1 },
  ]);
  expect(tokens.largest[0]).toMatchObject({ message: 4, role: 'tool', tool: 'read_file' });
});

test('a result pairs only with a call of the reply before it', async () => {
  const broken = [ask('a', 'bash', {}), user('Wait'), result('a', 'late'), ...stuck(2)];
  expect((await inspect([...broken, result('same', 'twice')])).unpaired).toEqual([
    { message: 3, missing: 'result', id: 'a', tool: 'bash' },
    { message: 5, missing: 'call', id: 'a', tool: null },
    { message: 10, missing: 'call', id: 'same', tool: null },
  ]);
});

test.each(['', 'Blocked by a hook: '])(
  'a loop that the guard cut short is found: %j',
  async (lead) => {
    const guard = new LoopGuard();
    const call = { tool: 'bash', args: { command: 'make' } };
    const messages = [];
    for (let step = 0; step < 6; step++) {
      const { decision, message } = await guard.beforeToolExecution(call);
      const output = decision === 'proceed' ? 'Error: no rule' : lead + message;
      if (decision === 'proceed') await guard.afterToolExecution(call, { output });
      messages.push(ask('a', call.tool, call.args), result('a', output));
    }
    const { loops } = await inspect(messages);
    expect(loops).toMatchObject([{ firstStep: 4, lastStep: 6, status: 'confirmed' }]);
  },
);

test('a loop is reported once, with its strongest verdict, and real work is not', async () => {
  const { loops } = await inspect([
    ...stuck(8),
    user('Read the code'),
    ...reading(12),
    ...stuck(4),
  ]);
  expect(loops).toMatchObject([
    { firstStep: 4, lastStep: 8, status: 'confirmed' },
    { firstStep: 24, lastStep: 24, status: 'likely' },
  ]);
  expect(loops[0].evidence.join()).toContain('make');
});

test('a long replay, which goes on from its own prompt, still compacts at an even pace', async () => {
  const { atSteps, byStep, error } = (await inspect(reading(400), { contextWindow: 16_000 }))
    .compaction;
  const [early, late] = [
    atSteps.filter((step) => step <= 200),
    atSteps.filter((step) => step > 200),
  ];
  expect([error, byStep.length]).toEqual([null, 401]);
  expect(Math.max(...byStep)).toBeLessThan(16_000);
  expect(late.length / early.length).toBeCloseTo(1, 0);
});

test('compaction keeps every request in the window, and does nothing in a large one', async () => {
  const small = await inspect(reading(30), { contextWindow: 8000 });
  expect(small.tokens.total).toBeGreaterThan(16_000);
  expect(small.compaction.byStep).toHaveLength(31);
  expect(Math.max(...small.compaction.byStep)).toBeLessThan(8000);
  expect(report('x', small, plain)).toMatch(/Requests over the window +\d\d → 0/);

  const large = await inspect(reading(30));
  expect(large.compaction).toMatchObject({ atSteps: [], byStep: large.tokens.byStep });
});

test('a window that nothing fits is a finding, not a failure', async () => {
  const messages = [{ role: 'system', content: 'Obey this rule. '.repeat(1000) }, user('Go')];
  const inspection = await inspectTranscript({ format, messages }, { contextWindow: 1000 });
  expect(report('x', inspection, plain)).toContain('It would fail at step 1.');
});

test('arguments of any depth are survived', async () => {
  const call = ask('a', 'bash', {});
  call.tool_calls[0].function.arguments = '['.repeat(20_000) + ']'.repeat(20_000);
  expect((await inspect(times(4, () => [call, result('a', 'Error')]))).loops).toHaveLength(1);
});

test.each([1, 40, 150])('the report of %i steps fits 80 columns', async (steps) => {
  const inspection = await inspect([...reading(steps), ...stuck(6)], { contextWindow: 8000 });
  const widths = report('x', inspection, plain, 80)
    .split('\n')
    .map((line) => line.length);
  expect(Math.max(...widths)).toBeLessThanOrEqual(80);
});
