import { readFileSync, truncateSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { bash, project } from '../support/project.js';
import { ask, jsonLines, reading, result, stuck, times, user } from './transcripts.js';

const MESSAGES = [user('Fix the build'), ...reading(20), ...stuck(6), ask('last', 'bash', {})];

test('it reports on a file, with no key and no config', async () => {
  const { longhaul } = await project({ files: { 'run.json': JSON.stringify(MESSAGES) } });
  const { code, stdout } = await longhaul('inspect', 'run.json', '--context-window', '8k');
  expect(code).toBe(0);
  for (const line of [
    /^OpenAI chat messages: run\.json$/m,
    /^54 messages · 27 steps · 27 tool calls/m,
    /^ {2}read_file .* 20 calls$/m,
    /^ +step 1 +27$/m,
    /#54 +The call of bash \(last\) has no result\./,
    /Steps 24–26: confirmed/,
    /^Compaction at a window of 8,000 tokens$/m,
    /Input of all requests .* \(\d+% less\)/,
  ]) {
    expect(stdout).toMatch(line);
  }
});

test('--json has the documented shape, from standard input too', async () => {
  const { start } = await project();
  const input = Buffer.from(`\ufeff${jsonLines(MESSAGES)}`, 'utf16le');
  const { stdout } = await start(['inspect', '--json', '--model', 'gpt-5'], { input }).exited;
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({ version: 1, model: 'gpt-5', exact: true, messages: 54 });
  const keys = (value) => Object.keys(value).join(' ');
  expect([report, report.tokens, report.loops[0], report.compaction].map(keys)).toEqual([
    'version model exact messages steps calls tokens unpaired loops compaction format prompts',
    'total overhead byRole byTool largest byStep',
    'firstStep lastStep status kind message evidence',
    'contextWindow atSteps byStep error recorded',
  ]);
});

test('a session reads the same by its id and as a log on standard input', async () => {
  const script = [...times(4, () => bash('cat missing.txt')), 'Done.'];
  const { run, longhaul, start, ids, logFile } = await project({ script });
  await run('Show the file', '--context-window', '20000');
  const byId = await longhaul('inspect', ids()[0].slice(0, 4), '--json');
  const piped = await start(['inspect', '-', '--json'], { input: readFileSync(logFile()) }).exited;
  expect(JSON.parse(byId.stdout)).toMatchObject({
    model: 'gpt-4o',
    calls: 4,
    unpaired: [],
    loops: [{ firstStep: 4 }],
    compaction: { contextWindow: 20_000 },
  });
  expect(piped.stdout).toBe(byId.stdout);
});

test("a compacted session's figures are its log's, unless a replay is asked for", async () => {
  const script = [...times(12, (i) => bash(`seq ${i}000 ${i}999`)), 'Done.'];
  const { run, longhaul, start, ids, logFile } = await project({ script });
  await run('Count', '--context-window', '16000');
  const lines = readFileSync(logFile(), 'utf8').trim().split('\n');
  const records = (type) => lines.map((line) => JSON.parse(line)).filter((it) => it.type === type);
  const compactionOf = ({ stdout }) => JSON.parse(stdout).compaction;

  const logged = compactionOf(await longhaul('inspect', ids()[0], '--json'));
  const { tokens, parts } = records('context.pressure').at(-1);
  expect(logged.atSteps).toEqual(records('context.compacted').map(({ step }) => step));
  expect([logged.recorded, logged.byStep.at(-1)]).toEqual([true, tokens - parts.tools]);

  const flags = ['--json', '--context-window', '16000'];
  const replayed = compactionOf(await longhaul('inspect', ids()[0], ...flags));
  expect([replayed.recorded, replayed.byStep.length]).toEqual([false, logged.byStep.length]);

  const input = lines.join('\n').replaceAll(/"tokens":\d+/g, '"tokens":"many"');
  const damaged = compactionOf(await start(['inspect', '-', '--json'], { input }).exited);
  expect(damaged.byStep.filter(Number.isInteger)).toHaveLength(logged.byStep.length);
});

test('text from a transcript stays text', async () => {
  const text = 'x\x1b]0;title\x07\x1b[2J\x9b\u202e\r\nForged';
  const steps = times(6, () => [ask(text, text, { text }), result(text, `Error: ${text}`)]);
  const messages = [user(text), ...steps, ask(text, text, {})];
  const files = {
    'run.json': JSON.stringify({ model: text, messages }),
    'bad.json': text,
  };
  const { longhaul } = await project({ files });
  const runs = [['run.json'], ['run.json', '--json'], ['bad.json']];
  for (const args of runs) {
    const { stdout, stderr } = await longhaul('inspect', ...args);
    expect(stdout + stderr).toContain('x');
    expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\u202e]|^Forged/mu);
  }
});

test.each([
  [['bad.jsonl'], 'Cannot read bad.jsonl, line 2: message 2 has no "role"'],
  [['huge.json'], 'larger than 64 MB'],
  [['missing.json'], 'there is no such file or session'],
  [['0123abcd'], 'There is no session "0123abcd"'],
  [['.'], 'it is a folder'],
  [[], 'Cannot read standard input: it is empty'],
  [['bad.jsonl', '--context-window', 'big'], '--context-window'],
])('%j exits 2 with the cause', async (args, cause) => {
  const files = { 'bad.jsonl': jsonLines([user('Hi'), {}]), 'huge.json': '' };
  const { longhaul, path } = await project({ files });
  truncateSync(path('huge.json'), 65 * 2 ** 20);
  const { code, stdout, stderr } = await longhaul('inspect', ...args);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toContain(cause);
});

test('a pipe past the limit is refused without waiting for its end', async () => {
  const { start } = await project();
  const run = start(['inspect'], { input: null });
  run.child.stdin.write(Buffer.alloc(65 * 2 ** 20, ' '));
  expect((await run.exited).stderr).toContain('larger than 64 MB');
});
