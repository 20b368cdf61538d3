import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { longTask, TASK } from '../support/long-task.js';
import { isRunning } from '../support/processes.js';
import { project } from '../support/in-process.js';
import { bash } from '../support/project.js';

const endless = (_, i) => bash(`echo ${i}`);
const PRICES = '[prices."gpt-4o"]\ninput = 10\ncached_input = 1\noutput = 100';

test('--max-steps ends the run, and a resume has as many again', async () => {
  const p = await project({ script: endless });
  const first = await p.run('go', '--max-steps', '3');
  const second = await p.run('--continue', '--max-steps', '2');

  expect([first.code, second.code, first.events().at(-1).reason]).toEqual([4, 4, 'limit']);
  expect(second.events('step.completed').map(({ step }) => step)).toEqual([4, 5]);
});

test('--token-budget counts summaries too', async () => {
  const p = await project({ ...longTask(150), contextWindow: 8000 });
  const { code, events } = await p.run(TASK, '--token-budget', '200k');
  const { requests } = p.server;
  const { inputTokens, outputTokens } = events().at(-1).report;

  expect([code, requests.some(({ isSummary }) => isSummary)]).toEqual([4, true]);
  expect(inputTokens).toBe(requests.reduce((sum, { promptTokens }) => sum + promptTokens, 0));
  expect(inputTokens + outputTokens).toBeGreaterThanOrEqual(200_000);
  expect(inputTokens + outputTokens).toBeLessThan(208_000);
});

test('--max-cost uses the configured price', async () => {
  const usage = {
    prompt_tokens: 1000,
    completion_tokens: 100,
    prompt_tokens_details: { cached_tokens: 500 },
  };
  const p = await project({ config: PRICES, script: (r, i) => ({ ...endless(r, i), usage }) });
  const { code, events } = await p.run('go', '--max-cost', '0.05');

  expect([code, p.server.requests.length]).toEqual([4, 4]);
  expect(events().at(-1).report.cost).toBeCloseTo(4 * (0.005 + 0.0005 + 0.01), 6);
});

test('a server that reports no usage still runs into a budget', async () => {
  const p = await project({ script: (r, i) => ({ ...endless(r, i), usage: false }) });
  expect(
    (await p.run('go', '--token-budget', '3000', '--max-steps', '9')).events().at(-1).message,
  ).toMatch(/budget/);
});

test('a cost limit with no known price is refused at the start', async () => {
  const p = await project({ script: endless });
  const { code, stderr } = await p.longhaul('run', 'go', '--max-cost', '1');
  expect([code, p.server.requests, p.ids()]).toEqual([2, [], []]);
  expect(stderr).toContain('[prices."gpt-4o"]');
});

test('--max-time ends a tool or a wait, and the run can be resumed', async () => {
  const wait = { error: { status: 429, headers: { 'retry-after': '600' } } };
  let turn = bash('echo $$ > pid; sleep 600');
  const p = await project({ script: () => turn });
  const run = p.run('go', '--max-time', '3s');
  const pid = await waitFor(() => Number(p.read('pid')));
  p.clock.advance(3000);
  expect([(await run).code, isRunning(pid)]).toEqual([4, false]);

  turn = wait;
  expect((await p.longhaul('run', '--continue', '--max-time', '1s')).code).toBe(4);
  turn = 'Done.';
  expect([(await p.run('--continue')).code, p.server.refused]).toEqual([0, []]);
});

test('an endpoint that goes down is waited for, up to retry_time', async () => {
  const p = await project({ script: [bash('ls')] });
  await p.run('go', '--max-steps', '1');
  await p.server.close();

  const patient = p.start(['run', '--continue', '--json']);
  await patient.next('request.retried', ({ attempt }) => attempt === 3);
  patient.child.kill('SIGTERM');
  expect((await patient.exited).code).toBe(143);

  p.configure('[behavior]\nretry_time = "1s"');
  expect((await p.longhaul('run', '--continue')).code).toBe(1);
});
