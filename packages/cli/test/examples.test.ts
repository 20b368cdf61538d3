import { describe, expect, test } from '@jest/globals';
import { afterTest, CANNED_SUMMARY, scratchDir, startStrictServer } from '@longhaul/testkit';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const TASK = 'Read every page of the ledger.';
const PAGES = 24;
const page = (n) => `${`Row of page ${n} is in order. `.repeat(50)}The total is ${7000 + n}.`;
const FILES = {
  ...Object.fromEntries(Array.from({ length: PAGES }, (_, n) => [`page-${n}.txt`, page(n)])),
  '.env': 'TOKEN=hidden',
};

const read = (path) => ({ calls: [{ name: 'read_file', args: { path } }] });
const LONG_RUN = [
  ...Array.from({ length: PAGES }, (_, n) => ({
    ...read(`page-${n}.txt`),
    text: Array.from({ length: 25 }, (_, row) => `Row ${n}.${row} holds.`).join(' '),
  })),
  { calls: [{ name: 'recall', args: { id: 3 } }] },
  'The ledger is sound.',
];
const circling = () => read('missing.txt');

async function serve(script) {
  const server = await startStrictServer({ script, contextWindow: 4000 });
  afterTest(server.close);
  return server;
}

function start(example, server, { args = [], window = 4000 } = {}) {
  const path = fileURLToPath(new URL(`../../../examples/${example}`, import.meta.url));
  const env = {
    OPENAI_BASE_URL: server.url,
    OPENAI_API_KEY: 'test',
    CONTEXT_WINDOW: `${window}`,
    PORT: '0',
  };
  const child = spawn(process.execPath, [path, ...args], { cwd: scratchDir(FILES), env });
  afterTest(() => child.kill());
  return child;
}

function expectLongRun({ requests }) {
  const prompts = requests
    .filter(({ isSummary }) => !isSummary)
    .map(({ messages }) => JSON.stringify(messages));
  expect(prompts.filter((prompt) => !prompt.includes(TASK))).toEqual([]);
  expect(prompts.at(-2)).toContain(CANNED_SUMMARY);
  expect(prompts.at(-2)).not.toContain('The total is 7000.');
  expect(requests.at(-1).messages.at(-1).content).toContain('The total is 7000.');
  expect(requests.length - prompts.length).toBeLessThan(PAGES / 4);
}

describe('openai-loop.js', () => {
  async function run(server, window) {
    const child = start('openai-loop.js', server, { args: [TASK], window });
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ]);
    return { stdout, stderr, code };
  }

  test.each([
    [4000, 0],
    [200_000, 1],
  ])('told a window of %d, finishes a long run with %d refused', async (window, refusals) => {
    const server = await serve(LONG_RUN);
    expect(await run(server, window)).toMatchObject({ stdout: 'The ledger is sound.\n', code: 0 });
    expect(server.refused).toHaveLength(refusals);
    expectLongRun(server);
  });

  test('stops a model that goes round in circles', async () => {
    const server = await serve(circling);
    expect((await run(server)).code).toBe(3);
    expect(server.requests.length).toBeLessThan(12);
  });

  test('withholds secrets and other folders, and survives broken arguments', async () => {
    const calls = [
      { name: 'read_file', args: { path: '.env' } },
      { name: 'list_files', args: { path: scratchDir({ 'hidden.txt': '' }) } },
      { name: 'read_file', args: '{"path":' },
      { name: 'list_files', args: { path: '.' } },
    ];
    const server = await serve([{ calls }, 'Done.']);
    expect((await run(server)).code).toBe(0);
    const results = JSON.stringify(server.requests[1].messages.slice(-4));
    expect(results).toContain('page-0.txt');
    expect(results).not.toContain('hidden');
  });
});

describe('stateless-server.js', () => {
  async function worker(server, window) {
    const child = start('stateless-server.js', server, { window });
    const [url] = await once(createInterface(child.stdout), 'line');
    const headers = { 'content-type': 'application/json' };
    return async (job) =>
      (await fetch(url, { method: 'POST', headers, body: JSON.stringify(job) })).json();
  }

  /** Two processes take the steps in turn, so whatever lasts was in the job. */
  async function runJob(server, window) {
    const workers = await Promise.all([worker(server, window), worker(server, window)]);
    let job = { task: TASK, status: 'running' };
    for (let turn = 0; job.status === 'running' && turn < 40; turn++)
      job = await workers[turn % 2](job);
    return job;
  }

  test("the summary and the real window last from one worker's step to another's", async () => {
    const server = await serve(LONG_RUN);
    const job = await runJob(server, 200_000);
    expect(job.status).toBe('done');
    expect(job.history.at(-1).content).toBe('The ledger is sound.');
    expect(server.refused).toHaveLength(1);
    expectLongRun(server);
  });

  test('a loop is caught across requests', async () => {
    const server = await serve(circling);
    expect((await runJob(server)).status).toBe('stopped');
  });

  test('a job that is not one is answered with the reason', async () => {
    const post = await worker(await serve([]));
    expect((await post({})).error).toContain('"task"');
    expect((await post({ task: TASK, compactorState: { version: 1 } })).error).toContain('toJSON');
  });
});
