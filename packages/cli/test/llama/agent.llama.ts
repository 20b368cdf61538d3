import { describe, expect, test } from '@jest/globals';
import { APIS } from '../model/protocols.js';
import { project } from '../support/project.js';
import { startLlama, watch } from './server.js';

const WINDOW = 16_384;
const STEPS = 50;

/** Prints 1,000 bytes of prose that differ each time, so that the loop guard sees progress. */
const REPORT = `
const fs = require('node:fs');
fs.appendFileSync('runs', '.');
let seed = fs.statSync('runs').size;
const words = 'the test was run and its file had one more case with some new line to fix'.split(' ');
const word = () => words[(seed = (seed * 48271) % 2147483647) % words.length];
console.log(Array.from({ length: 240 }, word).join(' '));
`;
const report = { tool: 'bash', args: { command: 'node report.cjs' } };

describe.each(APIS)('on %s', (api) => {
  async function runAgainst(reply, ...flags) {
    const server = await watch(await startLlama(reply, WINDOW));
    const { run, read } = await project({
      files: { 'report.cjs': REPORT, 'README.md': 'Hello.\n' },
    });
    const endpoint = ['--provider', 'llamacpp', '--base-url', server.url, '--model', 'parrot'];
    return {
      ...(await run(...endpoint, '--api', api, ...flags, 'Keep the reports coming.')),
      ...server,
      read,
    };
  }

  test('a text reply ends the run', async () => {
    const { code, events } = await runAgainst({ text: 'All done, and well.' });
    expect(events().at(-1)).toMatchObject({ reason: 'done', answer: 'All done, and well.' });
    expect(code).toBe(0);
  });

  test('a long run fits, though the server counts four times what tiktoken does', async () => {
    const { code, events, statuses, read } = await runAgainst(report, '--max-steps', `${STEPS}`);
    expect(statuses.filter((status) => status !== 200)).toEqual([]);
    expect(events().at(-1)).toMatchObject({ reason: 'limit' });
    expect([code, read('runs').length]).toEqual([4, STEPS]);
    expect(events('context.compacted').length).toBeGreaterThan(2);
  });

  test('a window that was told too large costs one overflow', async () => {
    const { code, statuses, read } = await runAgainst(
      report,
      '--max-steps',
      `${STEPS}`,
      '--context-window',
      '200000',
    );
    expect(statuses.filter((status) => status !== 200)).toEqual([400]);
    expect([code, read('runs').length]).toEqual([4, STEPS]);
  });

  test('a call repeated for ever is stopped within 7 model calls', async () => {
    const { code, events, statuses } = await runAgainst({
      tool: 'read_file',
      args: { path: 'README.md' },
    });
    expect(events().at(-1)).toMatchObject({ reason: 'loop' });
    expect(code).toBe(3);
    expect(statuses.length).toBeLessThanOrEqual(7);
  });
});
