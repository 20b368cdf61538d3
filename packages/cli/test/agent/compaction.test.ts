import { expect, test } from '@jest/globals';
import { CANNED_SUMMARY, waitFor } from '@longhaul/testkit';
import { longTask, TASK } from '../support/long-task.js';
import { project } from '../support/in-process.js';
import { call, project as asProcess, promptOf } from '../support/project.js';

const steps = (server) => server.requests.filter(({ isSummary }) => !isSummary);
const summaries = (server) => server.requests.filter(({ isSummary }) => isSummary);

test('150 steps of 2,000 tokens fit 32k, keep the task, and are cheap', async () => {
  const p = await asProcess({ ...longTask(150), contextWindow: 32_000, alternating: true });
  const { code, events } = await p.run(TASK);
  const { requests, refused } = p.server;

  expect([code, refused]).toEqual([0, []]);
  expect(requests.every((request) => promptOf(request).includes(TASK))).toBe(true);
  expect(summaries(p.server).length).toBeLessThanOrEqual(8);
  const billed = requests.reduce((sum, r) => sum + r.promptTokens - 0.9 * r.cachedTokens, 0);
  expect(billed).toBeLessThanOrEqual(650_000);
  expect(events().at(-1).report.inputTokens).toBe(
    requests.reduce((sum, { promptTokens }) => sum + promptTokens, 0),
  );
  for (const { tokensBefore, tokensAfter } of events('context.compacted')) {
    expect(tokensAfter).toBeLessThan(tokensBefore / 2);
  }
}, 180_000);

test('at 8k it finishes too, and a summary request reuses the cached prefix', async () => {
  const p = await project({ ...longTask(150), contextWindow: 8000 });
  const { code } = await p.run(TASK);

  expect([code, p.server.refused]).toEqual([0, []]);
  const [summary] = summaries(p.server);
  expect(summary.tools).toEqual(p.server.requests[0].tools);
  expect(summary.cachedTokens).toBeGreaterThan(summary.promptTokens / 2);
  expect(promptOf(p.server.requests.at(-1))).toContain(CANNED_SUMMARY);
}, 180_000);

test('told 200k when it is 32k, it overflows once, and not again after a resume', async () => {
  const p = await asProcess({ ...longTask(60), contextWindow: 32_000 });
  const told = ['--context-window', '200000'];
  const first = await p.run(TASK, '--max-steps', '30', ...told);
  const second = await p.run('--continue', ...told);

  expect([first.code, second.code, p.server.refused.length]).toEqual([4, 0, 1]);
  expect(first.events('context.pressure').at(-1).contextWindow).toBe(32_000);
});

test('a resume repeats no summary: it sends what the killed process had sent', async () => {
  const { files, script } = longTask(150);
  const p = await project({
    files,
    contextWindow: 8000,
    script: (r, i) => (promptOf(r).includes(CANNED_SUMMARY) ? { stall: true } : script(r, i)),
  });
  const stalled = () => steps(p.server).filter((r) => promptOf(r).includes(CANNED_SUMMARY));
  for (const [i, args] of [TASK, '--continue'].entries()) {
    const run = p.start(['run', args, '--yes']);
    await waitFor(() => stalled()[i]);
    run.child.kill('SIGKILL');
    await run.exited;
  }
  expect(summaries(p.server)).toHaveLength(1);
  expect(stalled()[1].messages).toEqual(stalled()[0].messages);
});

test('the agent recalls what was set aside long ago, without being asked for permission', async () => {
  const { files, script } = longTask(25);
  const p = await project({
    files: {
      ...files,
      'note.sh': `yes 'Nothing of note.' | head -60; echo the door code is zebra-4711\n`,
    },
    contextWindow: 8000,
    config: '[permissions]\nallow = ["bash"]',
    script: (request, i) =>
      ({
        0: call('bash', { command: 'sh note.sh' }),
        20: call('recall', { query: 'door code' }),
      })[i] ?? script(request, i),
  });
  await p.longhaul('run', TASK);

  expect(promptOf(steps(p.server)[20])).not.toContain('door code is');
  expect(steps(p.server)[21].messages.at(-1).content).toContain('zebra-4711');
});

test('a cheaper model writes the summaries, and its failure does not end the run', async () => {
  const p = await project({
    ...longTask(60),
    contextWindow: 8000,
    config: 'summary_model = "small"',
    summary: () => ({ error: { status: 400, message: 'No such model' } }),
  });
  const { code, events } = await p.run(TASK);

  expect([code, summaries(p.server)[0].model]).toEqual([0, 'small']);
  expect(events('notice.raised')[0].message).toContain('No such model');
  expect(promptOf(p.server.requests.at(-1))).not.toContain('No such model');
});

test('max_context_tokens caps the window, and loop-slice keeps the prompt small', async () => {
  const p = await project({
    ...longTask(12),
    config: '[behavior]\nmax_context_tokens = 8000\ncompaction_strategy = "loop-slice"',
  });
  const { code } = await p.run(TASK);
  expect(code).toBe(0);
  expect(Math.max(...p.server.requests.map(({ promptTokens }) => promptTokens))).toBeLessThan(8000);
});

test('usage far under our own count warns, once, that the server cuts the prompt', async () => {
  const { files, script } = longTask(6);
  const usage = { prompt_tokens: 2048 };
  const p = await project({
    files,
    script: (r, i) => (i < 6 ? { ...script(r, i), usage } : 'Done.'),
  });
  const { events } = await p.run(TASK);
  expect(events('notice.raised').map(({ message }) => message)).toEqual([
    expect.stringContaining('cutting the prompt'),
  ]);
});

test('when nothing can fit, the error gives the numbers, and its advice works', async () => {
  const p = await project({ files: { 'AGENTS.md': 'Be nice. '.repeat(3000) }, script: ['Done.'] });
  const { code, events } = await p.run(TASK, '--context-window', '4000');
  expect([code, p.server.requests]).toEqual([1, []]);
  expect(events().at(-1).message).toMatch(/4,?000.*AGENTS\.md/);

  p.write('AGENTS.md', 'Be nice.');
  expect((await p.run('--continue', '--context-window', '4000')).code).toBe(0);
});

test('a session goes on once a server whose window held nothing has been given a larger one', async () => {
  const error = { status: 400, message: "This model's maximum context length is 520 tokens." };
  const p = await project({ script: [{ error }, 'Done.'] });
  expect([(await p.run(TASK)).code, (await p.run('--continue')).code]).toEqual([1, 0]);
});

test('the user is told, once, when the task itself does not fit', async () => {
  const p = await project({ ...longTask(4), contextWindow: 8000 });
  const huge = Array.from({ length: 5000 }, (_, i) => `Rule ${i} must hold.`).join('\n');
  const { events } = await p.start(['run', '--yes', '--json'], { input: huge }).exited;
  expect(events('notice.raised')).toMatchObject([{ message: expect.stringContaining('too long') }]);
});

test.each(['layered', 'loop-slice'])(
  'under %s, the plan and what the tools did outlast a restart',
  async (strategy) => {
    const { files, script } = longTask(14);
    const plan = [{ step: 'Audit the shards, then "sign" the report', status: 'in_progress' }];
    const p = await project({
      files: { ...files, 'a.txt': 'one\n', 'b.txt': 'two\n' },
      contextWindow: 8000,
      config: `[behavior]\ncompaction_strategy = "${strategy}"\n[permissions]\ndeny = ["edit(b.txt)"]`,
      script: (request, i) =>
        [
          call('update_plan', { plan: JSON.stringify(plan) }),
          call('Read', { file_path: `${p.cwd}/a.txt` }),
          call('edit_file', { path: './a.txt', old_string: 'one', new_string: '1' }),
          call('write_file', { path: 'b.txt', content: '2' }),
          call('bash', { command: 'echo 3 passed' }),
        ][i] ?? script(request, i),
    });
    const { agent } = await p.open({ maxSteps: 14 });
    await agent.run(TASK);
    agent.send({ type: 'session.restart' });
    await waitFor(() => summaries(p.server).length > 0);
    await agent.run('Go on.');
    await agent.close();

    const prompts = steps(p.server).map(({ messages }) => JSON.stringify(messages));
    expect(prompts.slice(1).filter((prompt) => !prompt.includes('Audit the shards'))).toEqual([]);
    const last = promptOf(p.server.requests.at(-1));
    expect(last).toContain(`- [in_progress] ${plan[0].step}`);
    expect(last).toContain('Files changed: a.txt (6)\nFiles read: a.txt (5)\n');
    expect(last).toMatch(/sh report.sh \d+ → ok\n/);
  },
);

test('`recall` says that a file has changed since, but not for a refused edit', async () => {
  const edit = (old_string) => call('edit_file', { path: 'a.txt', old_string, new_string: '1' });
  const recall = call('recall', { id: 3 });
  const p = await project({
    files: { 'a.txt': 'one\n' },
    script: [
      call('read_file', { path: 'a.txt' }),
      edit('none'),
      recall,
      edit('one'),
      recall,
      'Done.',
    ],
  });
  const { events } = await p.run(TASK);
  const answers = events('tool.completed').filter(({ tool }) => tool === 'recall');
  expect(answers.map(({ output }) => output.split('\n')[0])).toEqual([
    '[id 3, tool: read_file a.txt]',
    '[id 3, tool: read_file a.txt; out of date: a.txt has changed since, last in message 8]',
  ]);
});
