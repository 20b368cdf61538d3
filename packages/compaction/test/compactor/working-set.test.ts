import { expect, test } from '@jest/globals';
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
  source,
  step,
  steps,
  textOf,
  times,
  user,
} from './fixtures.js';

const at16k = (options = {}) => setUp({ contextWindow: 16_000, ...options });
const compactions = (results) => results.filter(({ compaction }) => compaction);

test.each([
  ['read_file', { path: 'src/a.ts' }, (text) => ['edit_file', { path: 'src/a.ts', new: text }]],
  [
    'Read',
    { file_path: '/p/a.ts' },
    (text) => ['Edit', { file_path: '/p/a.ts', new_string: text }],
  ],
  [
    'str_replace_editor',
    { command: 'view', path: '/p/a.ts' },
    (text) => ['str_replace_editor', { command: 'str_replace', path: '/p/a.ts', new_str: text }],
  ],
  [
    'shell',
    { command: ['bash', '-lc', 'cat a.ts'] },
    (text) => ['apply_patch', { input: `*** Begin Patch\n*** Update File: /p/a.ts\n+${text}` }],
  ],
  ['peek', { at: 'a' }, (text) => ['poke', { at: 'a', text }]],
])('a file from %s stays while it is edited over many steps', async (tool, args, change) => {
  const effectsOf = ({ name, args }) =>
    ({ peek: { reads: [args.at] }, poke: { changes: [args.at] } })[name];
  const history = [...session(0), ...did(tool, args, source('a', 250))];
  const work = times(24, (n) => [
    ...did(...change(`Edit ${n}. ${prose(300)}`), 'Done.'),
    ...step(n, 500),
  ]);
  const results = await play(at16k({ effectsOf }).compactor, history, work);

  expect(compactions(results).length).toBeGreaterThan(1);
  for (const { messages } of results) expect(textOf(messages)).toContain(source('a', 250));
  const { messages } = results.at(-1);
  expectWellFormed(messages);
  const kept = allOf(messages)
    .match(/(?<=Edit )\d+/g)
    .map(Number);
  expect(kept).toEqual(times(kept.length, (i) => 24 - kept.length + i));
  expect(messages.find(({ content }) => content?.includes('a249')).content).toMatch(
    /changed again in steps that are not shown/,
  );
});

test('a read that a later one replaced goes first, with the edits before it', async () => {
  const history = [
    ...session(0),
    ...read('a', 0, source('old', 60)),
    ...edit('a', 'Superseded.'),
    ...read('a', 60),
    ...edit('a', 'Current.'),
    ...steps(8, 1600),
  ];
  const { compactor } = at16k();
  expect(allOf((await compactor.prepare(history)).messages)).not.toContain('old59');
  const sent = allOf((await compactor.compact([...history, ...edit('a', 'Newest.')])).messages);
  expect(sent).toMatch(/a59[^]*Current[^]*Newest/);
  expect(sent).not.toMatch(/Superseded|changed again/);
});

test('the pages of a file do not replace each other', async () => {
  const second = did('read_file', { path: 'src/a.ts', offset: 61 }, source('second', 60));
  const history = [...session(0), ...second, ...read('a', 60), ...steps(8, 1600)];
  expect(textOf((await at16k().compactor.prepare(history)).messages)).toMatch(/second59[^]*a59/);
});

test.each([
  ['the user', [user('Then mend a.ts.')]],
  ['the plan', did('update_plan', { plan: [{ step: 'Mend a.ts', status: 'pending' }] }, 'Saved.')],
  ['nobody', []],
])('whether a file outlasts later glances, when %s has named it', async (_who, words) => {
  const glances = times(6, (n) => read(`f${n}`)).flat();
  const history = [...session(3, 2000), ...words, ...read('a'), ...glances, ...step(3, 1500)];
  const { messages } = await at16k().compactor.prepare(history);
  expect(textOf(messages).includes(source('a', 100))).toBe(words.length > 0);
});

test('a file that was folded comes back when the agent returns to it, but not across a restart', async () => {
  for (const keep of [undefined, { tokens: 0 }]) {
    const { compactor } = at16k();
    const history = [...session(0), ...read('a'), ...edit('a', 'First.'), ...steps(30, 100)];
    expect(textOf((await compactor.compact(history, { keep })).messages)).not.toContain(
      'compute(a, 99)',
    );
    history.push(...steps(8, 1600, 30), ...edit('a', 'Second.'));
    const { messages } = await compactor.prepare(history);
    expectWellFormed(messages);
    expect(/compute\(a, 99\)[^]*First[^]*<summary>[^]*Second/.test(allOf(messages))).toBe(!keep);
  }
});

test('after a fold all changed files are listed, and what is kept is in its true order', async () => {
  const names = times(7, (n) => `file${n}`);
  const history = [
    ...session(0),
    ...edit('file0', 'Wrong.'),
    ...step(0),
    user('Not like that.'),
    ...names.flatMap((name, n) => edit(name, `Right ${n}.`)),
    ...steps(3, 2000, 1),
    ...step(4, 10),
  ];
  const { compactor } = at16k();
  const { messages } = await compactor.compact(history);
  const { summary } = compactor.describe(history);

  expectWellFormed(messages);
  expect(/Files changed: (.*)/.exec(summary)[1].match(/file\d/g)).toEqual(names);
  expect(
    allOf(messages)
      .match(/Wrong|Not like that|Right \d|<summary>/g)
      .join(),
  ).toBe('Wrong,Not like that,Right 0,Right 1,Right 2,Right 3,Right 4,Right 5,Right 6,<summary>');
  expect(summary).toContain("to the end of the agent's next step, is older than these notes");
});

test('files lose their line numbers before they lose their place, and a warning waits for them', async () => {
  const numbered = (name) =>
    source(name, 130).replace(
      /^/gm,
      (
        (n = 0) =>
        () =>
          `${String(++n).padStart(6)}→`
      )(),
    );
  const reads = times(8, (n) => read(`f${n}`, 0, numbered(`f${n}`)));
  const results = await play(at16k().compactor, session(0), reads);
  const [{ compaction, messages }] = compactions(results);

  expect(results.map(({ level }) => level)).toContain('warning');
  expect(compaction.reason).toBe('critical');
  expect(textOf(messages)).toMatch(
    /\[Lines 1 to 130, without their numbers: recall id \d+ has them.\]\nconst f/,
  );
  expect(textOf(messages)).not.toContain('→const');
});

test('a warning that is set low does not wait for the window to fill', async () => {
  const { compactor } = setUp({ contextWindow: 64_000, warningAt: 0.25 });
  const results = await play(
    compactor,
    session(0),
    times(40, (n) => read(`f${n}`)),
  );
  expect(Math.max(...results.map(({ tokens }) => tokens))).toBeLessThan(1.2 * 16_000);
});

test('nothing is clipped for a few tokens', async () => {
  const history = [...session(12), ...step(12, 2500)];
  const { messages, compaction } = await setUp().compactor.prepare(history);
  expect(compaction).toBeDefined();
  expect(messages.at(-1)).toBe(history.at(-1));
});

test('compactions land as low late in a run as early, and the state does not grow', async () => {
  const { compactor } = setUp({ contextWindow: 32_000 });
  const history = session(0);
  const work = (n) =>
    n % 5 === 4
      ? did('write_file', { path: `out/${n}.ts`, content: prose(200) }, 'Written.')
      : read(`f${n}`, 0, prose(300 + ((n * 730) % 2100)));
  const landings = async (from, count) => {
    const results = await play(
      compactor,
      history,
      times(count, (n) => work(from + n)),
    );
    return compactions(results).map(({ tokens }) => tokens);
  };
  const early = Math.max(...(await landings(0, 80)));
  for (let n = 80; n < 2500; n++) history.push(...work(n));
  await compactor.compact(history, { keep: { tokens: 0 } });
  const state = JSON.stringify(compactor).length;
  const late = await landings(2500, 80);

  expect(Math.max(...late)).toBeLessThan(1.1 * early);
  expect(late.length).toBeLessThan(80 / 8);
  expect(JSON.stringify(compactor).length).toBeLessThan(1.2 * state);
  expect(compactor.describe(history).summary).toContain('Files changed (only the latest)');
});

test.each(['layered', 'loop-slice'])(
  'under %s, `keepTools` and `keepMessage` hold through folds and restarts',
  async (strategy) => {
    const keepMessage = ({ content }) => content?.startsWith('Remember');
    const { compactor } = setUp({ strategy, keepTools: ['skill'], keepMessage });
    const skill = result('k', `The rules. ${prose(400)}`);
    const history = [
      ...session(2),
      calling(call('k', {}, 'skill'), call('x')),
      skill,
      result('x', prose(400)),
      reply('Remember the port.'),
    ];
    const results = await play(
      compactor,
      history,
      times(120, (n) => step(n + 2)),
    );
    results.push(await compactor.compact(history, { keep: { tokens: 0 } }));

    for (const { messages } of results) {
      expectWellFormed(messages);
      expect(messages).toContain(skill);
      expect(textOf(messages)).toContain('Remember the port.');
    }
    expect(results.at(-1).tokens).toBeLessThan(1300);
  },
);

test('more kept results than fit cost the oldest, and never the run', async () => {
  const { compactor } = setUp({ keepTools: ['bash'] });
  const results = await play(
    compactor,
    session(0),
    times(60, (n) => step(n)),
  );
  expect(Math.max(...results.map(({ tokens }) => tokens))).toBeLessThanOrEqual(7200);
  expect(textOf(results.at(-1).messages)).toMatch(/end of 50\.[^]*end of 59\./);
});

test('an image in a result is counted, and set aside with a way back', async () => {
  const image = { type: 'image_url', image_url: { url: 'https://example.com/a.png' } };
  const shots = times(12, (n) =>
    did('screenshot', { page: `p${n}` }, [{ type: 'text', text: 'Taken.' }, image]),
  );
  const { messages } = await setUp().compactor.prepare([...session(0), ...shots.flat()]);
  expect(messages[3].content).toBe(
    '[Output set aside: recall id 3. screenshot p0 → an attachment]',
  );
  expect(messages.at(-1).content).toContain(image);
});

test('a call that lacks the argument that `effectsOf` reads does not end the conversation', async () => {
  const effectsOf = ({ args }) => ({ reads: [args.page], changes: [args.to], plan: args.plan });
  const history = [
    ...session(0),
    ...did('wiki', { to: 7, plan: 3 }, prose(300)),
    ...did('wiki', { page: 'Home' }, prose(300)),
    ...steps(3),
  ];
  const { messages } = await at16k({ effectsOf }).compactor.compact(history, {
    keep: { tokens: 0 },
  });
  expect(textOf(messages)).toMatch(/Files read: Home \(5\)\n/);
  expect(textOf(messages)).not.toMatch(/Files changed|to-do/);
});

test.each([
  ['dotnet test', 'Failed! - Failed: 2, Passed: 10, Skipped: 0, Total: 12'],
  ['phpunit', 'Tests: 12, Assertions: 30, Failures: 2.'],
  ['rake test', '12 runs, 30 assertions, 2 failures, 0 errors, 0 skips'],
  ['gradle test', '12 tests completed, 2 failed'],
])('the stub of %s has its count of failures', async (command, tally) => {
  const history = [
    ...session(0),
    ...did('bash', { command }, `${prose(900)}${tally}\n`),
    ...steps(6, 900),
  ];
  const { messages } = await setUp().compactor.prepare(history);
  expect(textOf(messages)).toContain(`${command} → ${tally}]`);
});

test('a frozen message that was folded long ago is not read again', async () => {
  let reads = 0;
  const [asked, { content, ...rest }] = step(0);
  const stored = Object.defineProperty(rest, 'content', {
    enumerable: true,
    get: () => (reads++, content),
  });
  const history = [...session(0), asked, Object.freeze(stored), ...steps(110, 100, 1)];
  const { compactor } = setUp();
  await compactor.compact(history);
  reads = 0;
  const results = await play(
    compactor,
    history,
    times(12, (n) => step(200 + n, 900)),
  );
  expect(compactions(results)).not.toEqual([]);
  expect(reads).toBe(0);
});

test.each(['layered', 'loop-slice'])(
  'under %s, `keepMessage` keeps an answered nudge',
  async (strategy) => {
    const options = { strategy, keepMessage: ({ content }) => content === 'Mind the port.' };
    const { compactor } = setUp(options);
    const nudge = (content) => ({ role: 'user', source: 'nudge', content });
    const history = [...session(1), nudge('Mind the port.'), ...step(1), nudge('Hurry.')];
    const results = await play(
      compactor,
      history,
      times(60, (n) => step(n + 2)),
    );
    results.push(await compactor.compact(history, { keep: { tokens: 0 } }));
    results.push(await setUp({ ...options, state: compactor.toJSON() }).compactor.prepare(history));

    for (const { messages } of results) {
      expectWellFormed(messages);
      expect(textOf(messages)).toContain('Mind the port.');
    }
    expect(textOf(results.at(-1).messages)).not.toContain('Hurry.');
  },
);
