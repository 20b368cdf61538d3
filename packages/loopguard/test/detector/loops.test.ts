import { randomUUID } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { edit, fails, firstAt, read, replay, sh, statuses, times, use } from '../support.js';

const LADDER = ['none', 'none', 'suspicious', 'likely', 'likely', 'confirmed'];

describe('the same call with the same result', () => {
  test('climbs from suspicious to confirmed, and shows why', () => {
    const verdicts = replay(times(6, () => sh('git status', 'clean')));
    expect(verdicts.map(({ status }) => status)).toEqual(LADDER);
    expect(verdicts[2]).toEqual({
      status: 'suspicious',
      kind: 'exact-repeat',
      count: 3,
      message: 'The same bash call was made 3 times, and its result has not changed.',
      evidence: times(3, () => 'bash {"command":"git status"} → clean'),
    });
  });

  const paths = ['a/b.ts', './a/b.ts', '/home/p/a/b.ts', 'a//b.ts', 'a/../a/b.ts', 'a\\b.ts'];
  test.each([
    ['key order', (i) => (i % 2 ? { a: 1, b: { c: 2, d: 3 } } : { b: { d: 3, c: 2 }, a: 1 })],
    ['path spelling', (i) => ({ filePath: paths[i] })],
    ['a caption', (i) => ({ cmd: 'make', description: `Try ${i}` })],
    ['a comment', (i) => ({ command: `# Try ${i}\nmake` })],
    ['a timeout', (i) => ({ cmd: 'make', timeout_ms: i })],
    ['unparsed JSON', (i) => (i % 2 ? '{ "q": 1 }' : { q: 1 })],
    ['a null argument', (i) => (i % 2 ? { q: 1, limit: null } : { q: 1 })],
  ])('ignores %s', (_, args) => {
    const verdicts = replay(times(6, (i) => use('anything', args(i), 'Saved.')));
    expect(verdicts.map(({ status }) => status)).toEqual(LADDER);
    expect(verdicts[5].kind).toBe('exact-repeat');
  });

  test.each([
    (i) => `[2031-01-0${i + 1}T10:00:0${i}.120Z] ready`,
    (i) => `Start at 10:0${i}:11, 4 passed in ${i}.5s`,
    (i) => `✓ adds (${i} ms)\nTime:        ${i}.2 s`,
    (i) => `Duration  ${i}s (transform ${i}ms, setup ${i}ms)`,
    (i) => `server up, pid=${400 + i}`,
    (i) => `(node:${400 + i}) Warning`,
    (i) => `<Cart object at 0x7f3a9c00${i}d10>`,
    (i) => `wrote /tmp/tmpk${i}x9_abq/out`,
    (i) => `\x1b[3${i}mready\x1b[0m`,
    (i) => ({ state: 'same', request_id: `req_9f${i}a`, durationMs: i }),
    (i) => ({ stdout: `ready\nTime: ${i}.2 s\n\x1b[3${i}m10:00:0${i}` }),
    (i) => ({ state: 'same', ts: 1_900_000_000 + i, createdAt: 1_900_000_000_000 + i }),
    (i) => ({ state: 'same', latency_ms: i }),
    (i) => `log: 2031-01-01T10_00_0${i}_12${i}Z.log`,
    () => `Posted ${randomUUID()}`,
  ])('ignores noise: %s', (output) => {
    expect(statuses(times(6, (i) => sh('run', output(i))))).toEqual(LADDER);
  });
});

describe('cycles', () => {
  test.each([2, 3, 5, 12, 20])('of period %i are confirmed by the sixth lap', (period) => {
    const tries = times(6, () => times(period, (i) => read(`f${i}`)));
    expect(firstAt('confirmed', tries)).toBeGreaterThan(2 * period);
    expect(replay(tries).at(-1)).toMatchObject({ status: 'confirmed', kind: 'cycle', count: 6 });
  });

  test('in no fixed order bring nothing new', () => {
    const tries = [...'abcdefbadcfeafcebdfedcba'].map((name) => read(name));
    expect(replay(tries).at(-1)).toMatchObject({ status: 'confirmed', kind: 'no-progress' });
  });

  test('of wide parallel steps are counted by the step', () => {
    const tries = times(6, (step) => times(20, (i) => ({ ...read(`f${i}`), step })));
    expect(firstAt('suspicious', tries)).toBe(41);
    expect(firstAt('confirmed', tries)).toBe(101);
  });
});

describe('changing arguments', () => {
  test.each([
    ['a flag', 'Nope', true],
    ['no flag', 'psql: connection refused', undefined],
    ['a flag that is always false', 'Error: no licence', false],
    ['an exit code', 'Nope\nexit code 2', false],
    ['a JSON field', { success: false, message: 'Seat taken' }, false],
    ['an HTTP status', '{"status": 409}', undefined],
    ['an exception', new RangeError('Too far'), undefined],
  ])('with one error, known by %s', (_, output, isError) => {
    const verdicts = replay(times(6, (i) => use('go', { n: i }, output, { isError })));
    expect(verdicts.map(({ status }) => status)).toEqual(LADDER);
    expect(verdicts[5].kind).toBe('same-error');
  });

  test('with a few errors in rotation', () => {
    const tries = times(8, (i) => fails(`try ${i}`, i % 2 ? 'No table' : 'No column'));
    expect(firstAt('likely', tries)).toBe(5);
  });

  test.each([
    ['that quotes them', (i) => fails(`cat n${i}.txt`, `cat: /p/n${i}.txt: No such file`)],
    ['that quotes the tool', (i) => use(`tool${i}`, {}, `Unknown tool: tool${i}`)],
    ['that says nothing', (i) => fails(`./check ${i}`, 'exit code 1')],
  ])('with an error %s are given a little longer', (_, make) => {
    expect(firstAt('confirmed', times(12, make))).toBe(9);
  });

  test('with one error, and busywork in between', () => {
    const tries = times(12, (i) => [
      use('book', { seat: i }, 'Error: the card has expired'),
      use('think', { thought: `Idea ${i}` }, ''),
    ]);
    expect(replay(tries).at(-2)).toMatchObject({ status: 'confirmed', kind: 'same-error' });
  });

  test.each([
    ['offsets', (i) => use('view', { path: 'a.log', offset: i * 50 }, '')],
    ['line ranges', (i) => sh(`sed -n '${i}01,${i}99p' a.log`, '')],
    ['options', (i) => sh(`find . -mtime +${i}`, '')],
  ])('that only vary %s, with an empty answer', (_, make) => {
    expect(statuses(times(6, make))).toEqual(LADDER);
  });

  test('that find nothing for a long time', () => {
    const tries = times(24, (i) => use('grep', { pattern: `name${i}` }, 'No matches found.'));
    expect([firstAt('suspicious', tries), firstAt('confirmed', tries)]).toEqual([12, 24]);
  });

  test.each([
    ['a search', (i) => use('web_search', { query: `cart api ${i}x` }, 'No results found.')],
    ['SQL', (i) => use('run_sql', { sql: `SELECT a FROM t${i}` }, { rows: [], total: 0 })],
    ['a search with one hit', (i) => use('search', { q: `reset my ${i}x` }, ['Billing FAQ'])],
  ])('that rephrase %s in vain', (_, make) => {
    expect(firstAt('likely', times(12, make))).toBe(8);
  });

  test('with one long answer that is no error in so many words', () => {
    const tries = times(9, (i) => use('submit', { patch: `v${i}` }, 'Use the form. '.repeat(30)));
    expect(replay(tries).at(-1)).toMatchObject({ status: 'confirmed', kind: 'same-answer' });
  });
});

describe('edits', () => {
  const write = (text) => use('save', { file: 'a.ts', contents: text }, 'Saved.');
  test.each([
    ['that undo each other', (i) => (i % 2 ? edit('a.ts', 'y', 'x') : edit('a.ts', 'x', 'y'))],
    ['that change nothing', (i) => edit('a.ts', `x${i}`, `x${i}`)],
    ['that flip a whole file', (i) => write(i % 2 ? 'x' : 'y')],
  ])('%s are caught though every test run prints something new', (_, make) => {
    const tries = times(8, (i) => [make(i), sh('npm test', `sample ${i}`)]);
    expect(replay(tries).at(-2)).toMatchObject({ status: 'confirmed', kind: 'edit-revert' });
  });

  test('that never move a failing check are caught in the end', () => {
    const tries = times(18, (i) => [edit('a.ts', `v${i}`, `v${i + 1}`), fails('make', 'FAIL a')]);
    expect([firstAt('suspicious', tries), firstAt('confirmed', tries)]).toEqual([18, 36]);
  });
});

describe('polling', () => {
  test('a job that has failed is a loop', () => {
    const tries = times(12, () => fails('sleep 60; job status', 'FAILED'));
    expect(firstAt('confirmed', tries)).toBe(12);
  });

  test('with no wait gets twice the tries', () => {
    const tries = times(12, () => sh('job status', 'running'));
    expect([firstAt('suspicious', tries), firstAt('confirmed', tries)]).toEqual([6, 12]);
  });

  test.each([
    sh('make', 'Running tests'),
    sh('make', 'Running `lint`'),
    sh('serve', 'It is already running.'),
    fails('deploy', 'Another deploy is in progress.'),
    sh('jobs', '0 pending'),
    sh('ls', 'pending.txt'),
    sh('echo waiting', 'waiting'),
    sh('click', 'Timed out waiting for #pay', { durationMs: 30_000 }),
  ])('is not what $output shows', (call) => {
    expect(statuses(times(6, () => call))).toEqual(LADDER);
  });
});
