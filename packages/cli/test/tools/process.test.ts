import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { Redactor } from '../../src/base/credentials.js';
import { isRunning } from '../support/processes.js';
import { KEY, scratch } from '../workspace/scratch.js';

const GATE = 'until [ -e go ]; do sleep 0.02; done';

async function started(command, options = {}) {
  const made = scratch({}, options);
  const { output } = await made.call('bash', { command, background: true });
  expect(output).toMatch(/^Started process 1\./);
  const act = async (action, rest = {}) =>
    (await made.call('process', { id: 1, action, ...rest })).output;
  return { ...made, act };
}

test('waits for a pattern, gives only new output, and then the exit code', async () => {
  const { act, write } = await started(`echo ready on :80; ${GATE}; echo bye >&2; exit 3`);
  expect(await act('wait', { pattern: 'on :\\d+$' })).toBe(
    'ready on :80\n[Process 1 printed the pattern, and is running.]',
  );
  expect(await act('output')).toBe('(no new output)\n[Process 1 is running.]');
  expect(await act('wait', { pattern: 'ready (', timeout_seconds: 0.05 })).toMatch(
    /still running \(waited 50ms, with no match/,
  );
  write('go', '');
  expect(await act('wait', { pattern: 'never' })).toBe(
    'bye\n[Process 1 has ended with exit code 3.]',
  );
  expect(await act('input', { text: 'x' })).toMatch(/nothing was sent/);
});

test('sees a prompt with no line end, answers it, and closes the input', async () => {
  const { act } = await started('printf "Name? "; read name; echo "Hi $name"; wc -l | tr -d " "');
  expect(await act('wait', { pattern: 'Name? ' })).toMatch(/^Name\?\n/);
  expect(await act('input', { text: 'Ada', pattern: 'Hi' })).toMatch(/^Hi Ada\n/);
  expect(await act('input', { text: 'a\nb\n\x04', timeout_seconds: 30 })).toMatch(/^2\n.*code 0/);
});

test('stop ends its children too, and keeps its last words', async () => {
  const { act } = await started(`trap 'echo bye; exit' TERM; sleep 600 & echo $!; wait`);
  const child = parseInt(await act('wait', { pattern: '\\d' }));
  expect(await act('kill')).toBe('bye\n[Process 1 was stopped, with its children.]');
  expect(isRunning(child)).toBe(false);
});

test('an interrupt ends the wait, and not the process', async () => {
  const { call, act } = await started(GATE);
  const signal = AbortSignal.timeout(20);
  expect((await call('process', { id: 1, action: 'wait' }, { signal })).output).toMatch(/Interr/);
  expect(await act('output')).toMatch(/is running/);
});

test('a flood is bounded on disk and in the result, and its end is kept', async () => {
  const { act, options } = await started(
    'yes "a line of some length" | head -c 30000000; echo END',
  );
  const output = await act('wait');
  expect(output).toMatch(/^\[29,99.* left out.*process-1\.log\]\na line[^]*END\n.*code 0/);
  expect(output.length).toBeLessThanOrEqual(4000);
  const folder = join(options.dataDir, 'outputs');
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
  expect(sizes.reduce((a, b) => a + b)).toBeLessThan(9 * 2 ** 20);
  expect(readFileSync(join(folder, 'process-1.log'), 'utf8').endsWith('END\n')).toBe(true);
});

test('a key that is printed with a pause in it is never shown in part', async () => {
  const redactor = new Redactor([KEY]);
  const { act, write } = await started(
    `printf "key: ${KEY.slice(0, 12)}"; ${GATE}; echo ${KEY.slice(12)}`,
    { redact: redactor.redact, redactStream: (emit) => redactor.stream(emit) },
  );
  expect(await act('wait', { pattern: 'key:' })).toMatch(/^key:\n/);
  write('go', '');
  expect(await act('wait')).toMatch(/^\[redacted\]\n/);
});

test('a pattern that backtracks without end does not hang the agent', async () => {
  const { act } = await started(`echo ${'a'.repeat(60)}!; ${GATE}`);
  expect(await act('wait', { pattern: '^(a+)+$' })).toMatch(/takes too long/);
});

test('a job left by & becomes a process, which a kill of its parent points to', async () => {
  const { call, read } = scratch();
  const command = `sh -c 'sleep 600 & echo $! >child; wait' >log 2>&1 & echo $!`;
  const { output } = await call('bash', { command });
  expect(output).toMatch(/^\d+\n\[What it left running is process 1\b/);
  const parent = parseInt(output);
  const child = await waitFor(() => Number(read('child')));
  expect((await call('bash', { command: `kill ${parent}` })).output).toMatch(
    /\[Process 1 \(sh -c .*\) is running\. .* process tool\.\]$/,
  );
  await call('process', { id: 1, action: 'stop' });
  expect(isRunning(child)).toBe(false);
});

test('a command with a needless & runs for as long as its job does', async () => {
  const { act, write } = await started(`(${GATE}; echo done) &`);
  expect(await act('wait', { timeout_seconds: 0.3 })).toMatch(/still running/);
  write('go', '');
  expect(await act('wait')).toBe('done\n[Process 1 has ended.]');
});

test.each([
  [{ id: 7, action: 'output' }, /no process 7\. Running: Process 1 \(sleep 600\)/],
  [{ id: 1, action: 'input' }, /needs it/],
  [{ id: 1, action: 'wait', text: 'y' }, /text goes with/],
  [{ id: 1, action: 'stop', pattern: 'x' }, /pattern goes with/],
])('%j is refused', async (args, cause) => {
  const { call } = await started('sleep 600');
  expect((await call('process', args)).output).toMatch(cause);
});
