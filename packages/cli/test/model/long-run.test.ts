import { describe, expect, test } from '@jest/globals';
import { CANNED_SUMMARY } from '@longhaul/testkit';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { project } from '../support/in-process.js';
import { bash, call, promptOf } from '../support/project.js';
import { APIS, MODELS, noticesOf, on, stepsOf } from './protocols.js';

const TASK = 'Audit every shard.';
/** About 1,500 tokens. Reading a file starts no process and takes no checkpoint, which is faster. */
const shard = (i) =>
  Array.from(
    { length: 100 },
    (_, row) => `shard ${i} row ${row} holds ${i * 7919 + row * 31} items today`,
  ).join('\n');
const shards = (count, textOf = shard) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`shard-${i}`, textOf(i)]));
const read = (i) => call('read_file', { path: `shard-${i}` });

const think = (i, more) => ({ reasoning: `Shard ${i} is next.`, ...more });
const audit = (count, more = {}) => ({
  files: shards(count),
  contextWindow: 32_000,
  script: (_, i) => think(i, i < count ? { ...read(i), ...more } : { text: 'Done.' }),
});
const total = (requests, field) => requests.reduce((sum, request) => sum + request[field], 0);
const reasoningSeen = (server) => stepsOf(server).map(({ validReasoning }) => validReasoning);

describe.each(APIS)('on %s', (api) => {
  test('80 steps of 1,500 tokens in 32k keep the cache and the reasoning', async () => {
    const p = await project(audit(80));
    const run = await p.run(TASK, ...on(api));
    const { requests, refused } = p.server;
    const [prompt, cached] = [total(requests, 'promptTokens'), total(requests, 'cachedTokens')];
    const withReasoning = requests.filter(({ validReasoning }) => validReasoning > 0);

    expect([run.code, refused, noticesOf(run)]).toEqual([0, [], []]);
    expect(run.events('context.compacted').length).toBeGreaterThan(3);
    expect(requests[2].promptTokens - requests[1].promptTokens).toBeGreaterThan(1500);
    expect(total(requests, 'voidedReasoning')).toBe(0);
    expect(cached / prompt).toBeGreaterThanOrEqual(0.8);
    expect(withReasoning.length / requests.length).toBeGreaterThanOrEqual(0.8);
    expect(run.events().at(-1).report).toMatchObject({ inputTokens: prompt, cachedTokens: cached });
  }, 120_000);

  test('reasoning that fills the window unseen does not overflow it', async () => {
    const p = await project(audit(30, { reasoningTokens: 3000 }));
    const run = await p.run(TASK, ...on(api));
    expect([run.code, p.server.refused, noticesOf(run)]).toEqual([0, [], []]);
  });

  test('the summaries of a talkative run read the cache', async () => {
    const notes = (i) => Array.from({ length: 400 }, (_, n) => (i + 2) * n * n).join(' ');
    const p = await project({
      files: shards(36, String),
      contextWindow: 32_000,
      script: (_, i) => think(i, { text: notes(i), ...read(i) }),
    });
    await p.run(TASK, ...on(api), '--max-steps', '36');

    const summaries = p.server.requests.filter(({ isSummary }) => isSummary);
    expect([p.server.refused, total(p.server.requests, 'voidedReasoning')]).toEqual([[], 0]);
    expect(total(summaries, 'cachedTokens') / total(summaries, 'promptTokens')).toBeGreaterThan(
      0.8,
    );
  });

  test('a resume keeps all reasoning, and a new system prompt voids only what came before', async () => {
    const p = await project(audit(9));
    const threeSteps = (...args) => p.run(...args, ...on(api), '--max-steps', '3');
    await threeSteps(TASK);
    p.write('AGENTS.md', 'Be brief.');
    await threeSteps('--continue');
    await threeSteps('--continue');

    expect(p.server.refused).toEqual([]);
    expect(total(p.server.requests, 'voidedReasoning')).toBe(0);
    expect(reasoningSeen(p.server)).toEqual([0, 1, 2, 0, 1, 2, 3, 4, 5]);
  });

  test('a summary reads the cache, has room to think, and a call in its reply never runs', async () => {
    const summaries = [
      think(0, bash('touch summarised')),
      think(1, { text: CANNED_SUMMARY, reasoningTokens: 6000 }),
    ];
    const p = await project({ ...audit(8), summary: summaries });
    const { agent, events } = await p.open({ api, model: MODELS[api] });
    await agent.run(TASK);
    agent.send({ type: 'session.restart' });
    await agent.run('Go on.');

    const [first] = p.server.requests.filter(({ isSummary }) => isSummary);
    expect(first.cachedTokens / first.promptTokens).toBeGreaterThan(0.8);
    expect([p.server.refused, noticesOf({ events }), p.has('summarised')]).toEqual([[], [], false]);
    expect(promptOf(p.server.requests.at(-1))).toContain(CANNED_SUMMARY);
  });

  test('a window that was told too large costs one refusal', async () => {
    const p = await project(audit(30));
    const { code } = await p.run(TASK, ...on(api), '--context-window', '200000');
    expect([code, p.server.refused.length]).toEqual([0, 1]);
  });

  test('a version 1 log resumes', async () => {
    const log = readFileSync(new URL('../session/stored/version-1.jsonl', import.meta.url), 'utf8');
    const { id } = JSON.parse(log.split('\n')[0]);
    const p = await project({ script: [think(0, bash('touch counted')), 'Done.'] });
    mkdirSync(dirname(p.logFile(id)), { recursive: true });
    writeFileSync(p.logFile(id), log);

    const { code } = await p.run('--session', id, ...on(api));
    expect([code, p.server.refused, reasoningSeen(p.server)]).toEqual([0, [], [0, 1]]);
    expect(promptOf(p.server.requests[0])).toContain('Count the crates in the café.');
  });

  test('a cache that is never read is reported, once', async () => {
    let now = 0;
    const p = await project({ ...audit(14), contextWindow: 64_000, now: () => (now += 3_600_000) });
    expect(noticesOf(await p.run(TASK, ...on(api)))).toEqual([
      expect.stringContaining('read nothing from the prompt cache'),
    ]);
  });
});

test('a session moves from each protocol to each other, in the middle of a turn', async () => {
  const tour = ['chat', 'responses', 'messages', 'chat', 'messages', 'responses', 'chat'];
  const p = await project({ script: (_, i) => think(i, { text: 'Next.', ...bash(`echo ${i}`) }) });
  for (const [i, api] of tour.entries())
    await p.run(i === 0 ? TASK : '--continue', ...on(api), '--max-steps', '2');

  const { requests, refused } = p.server;
  expect([refused, total(requests, 'voidedReasoning')]).toEqual([[], 0]);
  expect(requests.map(({ api }) => api)).toEqual(tour.flatMap((api) => [api, api]));
  expect(requests.at(-1).messages.filter(({ role }) => role === 'tool')).toHaveLength(13);
  // Each model gets back all of its own reasoning.
  expect(reasoningSeen(p.server)).toEqual([0, 1, 0, 1, 0, 1, 2, 3, 2, 3, 2, 3, 4, 5]);
});

test('Claude 4.5 gets its thinking back after an edit too, as it insists', async () => {
  const p = await project(audit(30));
  const run = await p.run(TASK, '--api', 'messages', '--model', 'claude-haiku-4-5');
  expect(run.events('context.compacted').length).toBeGreaterThan(0);
  expect([run.code, p.server.refused, noticesOf(run)]).toEqual([0, [], []]);
  expect(reasoningSeen(p.server).slice(1)).not.toContain(0);
});
