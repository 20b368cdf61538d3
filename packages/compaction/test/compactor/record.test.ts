import { expect, test } from '@jest/globals';
import { countTokens } from '../../src/index.js';
import {
  allOf,
  call,
  calling,
  did,
  edit,
  expectWellFormed,
  play,
  prose,
  read,
  reply,
  result,
  session,
  setUp,
  step,
  steps,
  textOf,
  times,
} from './fixtures.js';

async function summaryOf(work, options = {}) {
  const { compactor } = setUp({ contextWindow: 32_000, ...options });
  const history = [...session(0), ...work];
  await compactor.compact(history, { keep: { tokens: 0 } });
  return compactor.describe(history).summary;
}

const NOISE = '  expect(helpInfo).toMatch(option);\n'.repeat(30);

test.each([
  [
    'npx jest',
    `${NOISE}Tests:       24 failed, 3 passed, 27 total\nTime: 2 s\n[Exit code 1]`,
    'exit 1: Tests: 24 failed, 3 passed, 27 total',
  ],
  [
    'npx vitest',
    `${NOISE}\x1b[2m      Tests \x1b[22m 2 failed | 5 passed (7)\n   Duration  1s`,
    'Tests 2 failed | 5 passed (7)',
  ],
  ['npx mocha', `  3 passing (5ms)\n  24 failing\n${NOISE}`, '3 passing (5ms); 24 failing'],
  ['node --test', `${NOISE}# tests 27\n# pass 3\n# fail 24\n# skipped 0`, '# pass 3; # fail 24'],
  [
    'pytest',
    `<returncode>1</returncode>\n${NOISE}==== 2 failed, 5 passed in 0.1s ====`,
    'exit 1: 2 failed, 5 passed in 0.1s',
  ],
  [
    'python -m unittest',
    `${NOISE}Ran 9 tests in 0.1s\n\nFAILED (failures=2)`,
    'Ran 9 tests in 0.1s; FAILED (failures=2)',
  ],
  [
    'cargo test',
    `${NOISE}test result: ok. 4 passed; 0 failed`,
    'test result: ok. 4 passed; 0 failed',
  ],
  [
    'go test ./...',
    `${NOISE}FAIL\tx/a\t0.1s\nok  \tx/b\t0.2s\nok  \tx/c\t(cached)`,
    'FAIL x/a 0.1s; ok x/c (cached)',
  ],
  ['python a.py', `Exit code 1\n${NOISE}KeyError: 'port'\nbye`, "exit 1: KeyError: 'port'"],
  ['make', `${NOISE}[Timed out after 2m]`, '[Timed out after 2m]'],
  ['git diff', `${NOISE}+ 3 failed, 1 passed\n    return this;`, undefined],
])('the stub and the record agree on how `%s` ended', async (command, output, verdict) => {
  const run = did('bash', { command }, output);
  const { messages } = await setUp().compactor.prepare([...session(0), ...run, ...steps(12, 500)]);
  expect(messages[3].content).toBe(
    `[Output set aside: recall id 3. ${command} → ${verdict ?? '32 lines'}]`,
  );
  expect((await summaryOf(run)).split('\n')).toContain(
    `3: ${command}${verdict ? ` → ${verdict}` : ''}`,
  );
});

test('the list of changed files has what changed, and nothing else', async () => {
  const patch =
    '*** Begin Patch\n*** Add File: new file.ts\n+x\n*** Delete File: gone.ts\n*** End Patch';
  const effectsOf = ({ result }) => ({ failed: result.text === 'Nope.' || undefined });
  const summary = await summaryOf(
    [
      ...did('apply_patch', { input: patch }, 'Applied.'),
      ...did('bash', { command: 'echo x > made.txt && npm test' }, 'Boom\n[Exit code 1]'),
      ...did('bash', { command: 'echo x > denied.txt' }, 'Denied (a rule).'),
      ...did('Edit', { file_path: 'a.ts' }, '<tool_use_error>String not found</tool_use_error>'),
      ...did('edit', { path: 'b.ts' }, 'The old text was not found in b.ts.'),
      ...did('edit', { path: 'c.ts' }, 'Nope.'),
      ...did('read', { path: 'errors.md' }, 'Errors\nThe exit code 1 means…'),
    ],
    { effectsOf },
  );
  expect(summary).toContain(
    'Files changed: new file.ts (2), gone.ts (2), made.txt (4)\nFiles read: errors.md (15)\n',
  );
});

const ITEMS = times(
  12,
  (n) => `Move part ${n} of billing to the ledger, and then check its totals against the old ones`,
);
const listed = (key) => ITEMS.map((text) => ({ [key]: text, status: 'pending' }));
const PROSE_PLAN = `My plan:\n${ITEMS.map((text, n) => `${n + 1}. ${text}`).join('\n')}`;

test.each([
  [
    'prose beside a call',
    [{ ...calling(call('p')), content: PROSE_PLAN }, result('p', prose(100))],
  ],
  ['a reply', [reply(PROSE_PLAN)]],
  ['update_plan', did('update_plan', { plan: listed('step') }, 'Plan updated.')],
  ['TodoWrite', did('TodoWrite', { todos: listed('content') }, 'Saved.')],
  [
    'TaskCreate',
    ITEMS.flatMap((subject, n) => did('TaskCreate', { subject }, `Task #${n} created`)),
  ],
])('a plan in %s stays word for word', async (_kind, plan) => {
  const history = [...session(1), ...plan, reply('Let me see:\n1. this\n2. that\n3. more')];
  const results = await play(
    setUp().compactor,
    history,
    times(90, (n) => step(n + 1)),
  );
  expect(results.some(({ compaction }) => compaction?.messagesRemoved > 0)).toBe(true);
  for (const { messages } of results) {
    expect(ITEMS.filter((item) => !allOf(messages).includes(item))).toEqual([]);
  }
});

test('only the latest to-do list stays', async () => {
  const plan = (step, status) => did('update_plan', { plan: [{ step, status }] }, 'Plan updated.');
  const work = [...plan('Old', 'pending'), ...plan('New', 'in_progress')];
  expect(await summaryOf(work)).toContain('to-do list (4):\n- [in_progress] New\n<');
  expect(await summaryOf([...work, ...plan('New', 'completed')])).toContain(
    '(6):\n- [completed] New\n<',
  );
});

test.each(['layered', 'loop-slice'])(
  'under %s, a to-do list outlasts steps and restarts',
  async (strategy) => {
    const { compactor } = setUp({ strategy });
    const plan = (steps, output = 'Plan updated.') => did('update_plan', { plan: steps }, output);
    const history = [
      ...session(1),
      ...plan([{ step: 'Old' }]),
      ...plan(listed('step')),
      ...plan([{ step: 'Bad' }], 'Error: no status.'),
    ];
    const work = () =>
      play(
        compactor,
        history,
        times(30, (n) => step(n, n % 9 === 8 ? 9000 : 300)),
      );
    const results = [
      ...(await work()),
      await compactor.compact(history, { keep: { tokens: 0 } }),
      ...(await work()),
    ];
    for (const { messages } of results) {
      expectWellFormed(messages);
      expect(ITEMS.filter((item) => !allOf(messages).includes(item))).toEqual([]);
    }
    history.push(...plan([{ step: 'Newest', status: 'pending' }]));
    expect(allOf((await work()).at(-1).messages)).toContain('Newest');
  },
);

test('the index says where things are defined, in at most a fifth of the summary', async () => {
  const text = (n) =>
    `#!/usr/bin/env node\nindex.d.ts-15-x\nexport function parseEntry${n}() {}\nexpect(x).toBeTruthy();\n`;
  const summary = await summaryOf(times(80, (n) => read(`f${n}`, 0, text(n))).flat());
  const [index] = /Names, by[^<]*/.exec(summary);
  expect(index).toMatch(/^[^\n]+(\n\d+: parseEntry\d+)+\n$/);
  expect(countTokens(index)).toBeLessThanOrEqual(countTokens(summary) / 5);
});

test('the index does not copy out a listing, nor the record a use of `recall`', async () => {
  const listing = did('bash', { command: 'ls' }, times(200, (n) => `src/part_${n}.ts`).join('\n'));
  const summary = await summaryOf([
    ...listing,
    ...steps(60, 10),
    ...did('recall', { id: 1 }, 'Port'),
  ]);
  expect(summary.match(/part_\d+/g)).toHaveLength(10);
  expect(summary).not.toContain('recall id');
});

test('the writer of the narrative sees how the last step ended, and the instruction of the caller', async () => {
  for (const size of [100, 9000]) {
    const { compactor, requests } = setUp({ summaryInstruction: 'Write in French.' });
    const run = did('bash', { command: 'npm test' }, `${prose(size)}24 failed, 3 passed`);
    await compactor.compact([...session(9), ...edit('a', 'x'), ...run]);
    expect(textOf(requests[0].messages)).toMatch(/24 failed, 3 passed[^]*Write in French/);
  }
});
