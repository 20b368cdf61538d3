import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { runShell } from '../../src/tools/bash.js';
import { isRunning } from '../support/processes.js';
import { KEY, savedPath, scratch } from '../workspace/scratch.js';

const context = { signal: new AbortController().signal };

test.each([
  ['both streams, in order', 'echo a; echo b >&2; echo c', 'a\nb\nc'],
  ['no final line end', 'printf abc', 'abc'],
  ['nothing', 'true', '(no output)'],
  ['no standard input', 'cat; read line || echo none', 'none'],
  ['the streams by their names', 'echo a > /dev/stderr; echo b | tee /dev/stdout', 'a\nb\nb'],
  ['bash syntax', '[[ a == a ]] && echo {1..3}', '1 2 3'],
  ['colours and progress', String.raw`printf '\033[31mred\033[0m\r\n1%%\r2%%\a'`, 'red\n2%'],
  [
    '600 redraws',
    String.raw`for i in {1..600}; do printf '\r[####   ] %d' $i; done; echo; echo ok`,
    '[####   ] 600\nok',
  ],
  [
    'a bar that ends on a return',
    String.raw`printf 'a\r'; sleep 0.05; printf 'b\r'; sleep 0.05; echo`,
    'b',
  ],
  [
    'lines that end in a return',
    String.raw`printf 'name\rup 5%%\rx\rend\r'`,
    'name\nup 5%\nx\nend',
  ],
  [
    'a value with a stray return',
    String.raw`printf 'v1.2\r is set\n1%%\r2%%'`,
    'v1.2\n is set\n2%',
  ],
  [
    "the last of curl's meter",
    String.raw`printf '%s 0:00:14  0:00:0%d  0:00:11 99k\r' 20 3 27 4`,
    '27 0:00:14  0:00:04  0:00:11 99k',
  ],
  ['no status that was wiped', String.raw`printf 'one\r\033[Ktwo\nwait\r    \rok'`, 'two\nok'],
  [
    'the start and end of a counter, and a way to the rest',
    String.raw`printf 'row %d\r' {1..600}`,
    expect.stringMatching(/^(row \d+\n){10}\[.*tr '\\r' '\\n'.*\]\nrow 600$/),
  ],
  ['a spinner', String.raw`printf 'top\n|\033[2K\033[1G/\033[2K\033[1Gdone'`, 'top\ndone'],
  ['backspaces', String.raw`printf 'get  1%%\b\b\b50%%\033[3D99%%\b\n'`, 'get 99%'],
  ['lines drawn over', String.raw`printf 'top\na 1\nb 1\n\033[2Aa 2\nb 2\n'`, 'top\na 2\nb 2'],
  ['rg, where the system has none', 'echo "a b" | PATH=${PATH##*:} rg -o b', 'b'],
  ['a character in two writes', String.raw`printf '\303'; sleep 0.05; printf '\251'`, 'é'],
  ['no trace of itself to pgrep -f', 'ps -Aww -o args | grep -c "[o]nly-here" || : only-here', '0'],
  ['no way to the watchdog', '{ echo x >&3; } 2>/dev/null || echo closed', 'closed'],
])('gives %s', async (_, command, output) => {
  const outcome = await scratch().call('bash', { command });
  expect(outcome.output).toEqual(output);
  expect(outcome.isError).toBeUndefined();
});

test.each([
  ['echo no; exit 3', /^no\n\[Exit code 3\]$/],
  ['if then', /syntax error[^]*\[Exit code 2\]$/],
  ['--version', /not found|invalid option/],
  ['kill -9 $$', /\[Exit code 137\]$/],
  ['trap "kill 0" EXIT; echo last', /^last\n[^]*\[Exit code 143\]$/],
  ['kill -9 0', /\[Exit code 137\]$/],
  ['echo \0', /NUL/],
  [`echo ${'x'.repeat(3_000_000)}`, /too long/],
])('fails with the cause, case %#', async (command, output) => {
  expect(await scratch().call('bash', { command })).toMatchObject({
    output: expect.stringMatching(output),
    isError: true,
  });
});

test('each call starts in the working folder, with only the given environment', async () => {
  const { call, cwd } = scratch();
  await call('bash', { command: 'cd /; export KEPT=1' });
  const { output } = await call('bash', {
    command: 'echo "$PWD|$KEPT|$JEST_WORKER_ID$LONGHAUL_SCRIPT"',
  });
  expect(output).toBe(`${cwd}||`);
});

test('says so when the working folder is gone', async () => {
  const { call, cwd } = scratch();
  rmSync(cwd, { recursive: true });
  expect((await call('bash', { command: 'true' })).output).toMatch(/no longer exists/);
});

test('output is live, and an interrupt keeps it and ends all that the command started', async () => {
  const { call } = scratch();
  const abort = new AbortController();
  const command = `(trap '' TERM; exec sleep 600) & echo $!; wait`;
  const outcome = await call(
    'bash',
    { command },
    { signal: abort.signal, onOutput: () => abort.abort() },
  );
  expect(outcome).toMatchObject({
    output: expect.stringMatching(/\[Interrupted\]$/),
    isError: true,
  });
  expect(isRunning(parseInt(outcome.output))).toBe(false);
});

test('an interrupted command gets to clean up and say so', async () => {
  const abort = new AbortController();
  const command = `trap 'echo cleaned; exit' TERM; echo ready; while :; do sleep 0.05; done`;
  const stop = { signal: abort.signal, onOutput: () => abort.abort() };
  expect((await scratch().call('bash', { command }, stop)).output).toMatch(/cleaned/);
});

test('a timeout ends the command', async () => {
  const outcome = await scratch().call('bash', { command: 'sleep 600', timeout_seconds: 0.1 });
  expect(outcome.output).toMatch(/\[Timed out after 100ms\./);
  expect(outcome.isError).toBe(true);
});

test('a background server outlives its call, may go on printing, and ends with the run', async () => {
  const { call, workspace, at, write } = scratch();
  const server = 'until [ -e go ]; do sleep 0.02; done; seq 60000 && touch printed; exec sleep 600';
  const { output } = await call('bash', { command: `(${server}) & echo $!` });
  write('go', '');
  await waitFor(() => existsSync(at('printed')));
  expect(isRunning(parseInt(output))).toBe(true);

  await workspace.endProcesses();
  expect(isRunning(parseInt(output))).toBe(false);
  expect((await call('bash', { command: 'echo again' })).output).toBe('again');
});

test('of 5 MB printed at once nothing is lost, and the model gets head and tail', async () => {
  const { output } = await scratch().call('bash', { command: 'seq 750000; exit 1' });
  expect(output.length).toBeLessThanOrEqual(4000);
  expect(output).toMatch(/^1\n2\n[^]*750,000 lines[^]*\n750000\n\[Exit code 1\]$/);
  const path = savedPath(output);
  const expected = Array.from({ length: 750_000 }, (_, index) => `${index + 1}\n`).join('');
  expect(readFileSync(path, 'utf8') === expected).toBe(true);
  expect([statSync(path).mode & 0o777, statSync(dirname(path)).mode & 0o777]).toEqual([
    0o600, 0o700,
  ]);
});

test.each(['yes "a line of some length, again and again"', String.raw`yes abcdefgh | tr -d '\n'`])(
  'a command that never stops printing is stopped: %s',
  async (command) => {
    let live = 0;
    const onOutput = (text: string) => (live += text.length);
    const { output } = await scratch().call('bash', { command }, { onOutput });
    expect(output).toMatch(/\[Stopped after printing 64 MB/);
    expect(output.length).toBeLessThanOrEqual(4000);
    expect(live).toBeLessThan(1_100_000);
  },
);

test('the same long output twice is the same outcome, saved once', async () => {
  const { workspace } = scratch();
  const first = await runShell(workspace, 'seq 5000', context);
  expect(await runShell(workspace, 'seq 5000', context)).toEqual(first);
  expect(readdirSync(dirname(savedPath(first.output)))).toHaveLength(1);
});

test('output that cannot be saved still gives head and tail', async () => {
  const { call, options } = scratch();
  writeFileSync(options.dataDir, 'in the way');
  const outcome = await call('bash', { command: 'seq 5000' });
  expect(outcome.output).toMatch(/^1\n[^]*could not be saved[^]*\n5000$/);
  expect(outcome.isError).toBeUndefined();
});

test('a key printed in two writes reaches neither the screen, the model nor the disk', async () => {
  let live = '';
  const command = `printf ${KEY.slice(0, 9)}; sleep 0.05; echo ${KEY.slice(9)}; seq 5000`;
  const { output } = await scratch().call('bash', { command }, { onOutput: (t) => (live += t) });
  for (const text of [live, output, readFileSync(savedPath(output), 'utf8')]) {
    expect(text).toMatch(/^\[redacted\]\n1\n/);
  }
});

test('workdir is where a command runs, and must exist', async () => {
  const { call, at } = scratch({ 'sub/a': '' });
  expect((await call('shell', { cmd: 'pwd', workdir: 'sub' })).output).toBe(at('sub'));
  expect((await call('bash', { command: 'pwd', cwd: 'none' })).output).toMatch(/^No folder/);
});

test('a command that was clipped does not run in part', async () => {
  const { call, at } = scratch();
  const command = 'cat >a <<E\n[… 812 characters clipped: recall id 7 …]\nE';
  expect((await call('bash', { command })).output).toMatch(/was clipped/);
  expect(existsSync(at('a'))).toBe(false);
});
