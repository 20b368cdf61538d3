import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { call, project } from '../support/project.js';
import { chunk, textStream } from './streams.js';
import { rawServer } from './support.js';

const LIMIT_MS = 2000;

/** Starts a run whose model requests go to `answer`, with one limit set to LIMIT_MS. */
async function runWith(limit, answer) {
  const server = await rawServer((response, { body }) =>
    body ? answer(response) : response.end(),
  );
  const { start } = await project({ config: `[behavior]\n${limit} = "${LIMIT_MS}ms"` });
  return start(['run', '--json', '--model', 'm', '--base-url', server.url, 'Go.']);
}

/** What closing a laptop does to a process. */
async function suspend({ child }, meanwhile) {
  child.kill('SIGSTOP');
  await delay(LIMIT_MS + 200);
  meanwhile();
  child.kill('SIGCONT');
}

test('a reply that arrives during a sleep is not dropped as idle', async () => {
  const responses = [];
  const run = await runWith('stream_timeout', (response) => {
    if (responses.push(response) > 1) response.end(textStream('Asked twice.'));
    else response.write(chunk({ content: 'All ' }));
  });
  await waitFor(() => responses.length);
  await suspend(run, () => responses[0].end(textStream('done.')));
  const { code, stdout } = await run.exited;
  expect([code, responses.length]).toEqual([0, 1]);
  expect(stdout).toContain('"answer":"All done."');
});

test('a sleep does not use up retry_time', async () => {
  let failuresLeft = Infinity;
  const run = await runWith('retry_time', (response) => {
    if (failuresLeft-- > 0) response.writeHead(503).end();
    else response.end(textStream('Done.'));
  });
  await run.next('request.retried');
  await suspend(run, () => (failuresLeft = 1));
  expect((await run.exited).code).toBe(0);
});

test('a command that finishes during a sleep has not timed out', async () => {
  const command = 'touch begun; until [ -e go ]; do sleep 0.05; done; echo finished';
  const p = await project({
    script: [call('bash', { command, timeout_seconds: LIMIT_MS / 1000 }), 'Done.'],
  });
  const run = p.start(['run', '--yes', '--json', 'Go.']);
  await waitFor(() => p.has('begun'));
  await suspend(run, () => p.write('go'));
  expect((await run.exited).code).toBe(0);
  expect(run.events('tool.completed')).toMatchObject([{ output: 'finished' }]);
});
