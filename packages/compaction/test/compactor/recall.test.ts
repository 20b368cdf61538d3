import { expect, test } from '@jest/globals';
import { countRequest, recall, recallTool, runRecallTool, searchHistory } from '../../src/index.js';
import {
  call,
  calling,
  did,
  edit,
  MODEL,
  prose,
  read,
  reply,
  result,
  session,
  user,
} from './fixtures.js';

const history = [
  user('Find the port.'),
  calling(call('c1', { command: 'cat app.conf' })),
  result('c1', 'host = db\nThe Ledger port is 5433 (a+b)'),
  reply('The port of the ledger is known.'),
  user('The ledger is mine.', 'swarm'),
];

test('`recall` takes an index in any spelling, or the id of a call', () => {
  for (const id of [2, '2', '#2', 'c1']) expect(recall(history, id)).toBe(history[2].content);
  expect(recall(history, 1)).toContain('cat app.conf');
  for (const id of [-1, 5, 1.5, 'length']) expect(recall(history, id)).toBeUndefined();
});

test('a search ranks a phrase over scattered words, and falls back on the most words', () => {
  const ids = (query) => searchHistory(history, query).map(({ id }) => id);
  expect(ids('ledger port')).toEqual([2, 3]);
  expect(ids('ledger')).toEqual([4, 3, 2]);
  expect(ids('ledger port number')).toEqual([3, 2]);
  expect(ids('app.conf')).toEqual([1]);
  expect(ids('(a+b)')).toEqual([2]);
  for (const query of ['.*', ' ', 'absent']) expect(ids(query)).toEqual([]);
});

test('a search does not find earlier searches', () => {
  const searched = [calling(call('r', { query: '5433' }, 'recall')), result('r', 'port is 5433')];
  expect(searchHistory([...history, ...searched], '5433')).toEqual([
    { id: 2, role: 'tool', offset: 29, excerpt: 'host = db The Ledger port is 5433 (a+b)' },
  ]);
});

test('a search does not find the words beside it, and a later one finds what they noted', () => {
  const asking = {
    ...calling(call('r', { query: '5433' }, 'recall')),
    content: 'Was it 5433? Tuesday.',
  };
  const ids = (query, ...more) =>
    searchHistory([...history, asking, ...more], query).map(({ id }) => id);
  expect(ids('5433')).toEqual([2]);
  expect(ids('5433', result('r', 'Yes.'))).toEqual([2]);
  expect(ids('tuesday', result('r', 'Yes.'))).toEqual([5]);
});

test('a partial match ranks by rare words and near ones, whatever their form', () => {
  const texts = [
    'the test failed: refund_total is off',
    `refund ${prose(100)} total`,
    ...Array(9).fill('the test of the module'),
  ];
  const best = (query) => searchHistory(texts.map(reply), query).map(({ id }) => id);
  expect(best('the refund test module')[0]).toBe(0);
  expect(best('"refundTotal"')).toEqual([0, 1]);
  expect(best('failing')).toEqual([0]);
});

const work = [
  user('Go.'),
  ...read('a', 2),
  ...read('b', 2),
  ...did('bash', { command: 'ls' }, 'compute'),
  ...edit('a', 'x'),
];

test.each([
  [{ query: 'compute', tool: 'bash' }, [6]],
  [{ query: 'compute', path: 'b.ts' }, [4]],
  [{ path: '/project/src/a.ts' }, [7, 2]],
  [{ id: 0, query: '', tool: 'read_file' }, [4, 2]],
])('the tool filters by %j', (args, ids) => {
  expect(
    runRecallTool(work, args)
      .match(/(?<=^\[id )\d+/gm)
      .map(Number),
  ).toEqual(ids);
});

test('a recalled file is named, with a warning if it has changed since', () => {
  const warning = 'read_file src/a.ts; out of date: a.ts has changed since, last in message 7';
  expect(runRecallTool(work, { id: 2 })).toContain(`[id 2, tool: ${warning}]\n`);
  expect(runRecallTool(work, { query: 'a1' })).toContain(warning);
  expect(runRecallTool(work, { id: 4 })).toContain('[id 4, tool: read_file src/b.ts]\n');
});

test('the tool pages through a long message with nothing lost', () => {
  const long = [user('a😀'.repeat(2000))];
  let text = '';
  for (let offset = 0; offset !== undefined;) {
    const page = runRecallTool(long, JSON.stringify({ id: 0, offset }), { maxCharacters: 700 });
    expect(page.length).toBeLessThanOrEqual(700);
    expect(page.isWellFormed()).toBe(true);
    text += page.split('\n')[1];
    offset = /offset (\d+)\]$/.exec(page)?.[1];
  }
  expect(text).toBe(long[0].content);
});

test('the tool pages through matches', () => {
  const long = session(50);
  const ids = [];
  for (let offset = 0; offset !== undefined;) {
    const page = runRecallTool(long, { query: 'start of', offset }, { maxCharacters: 2000 });
    expect(page.length).toBeLessThanOrEqual(2000);
    ids.push(...page.match(/^\[id \d+/gm));
    offset = /same query, offset (\d+)\]$/.exec(page)?.[1];
  }
  expect([ids.length, new Set(ids).size]).toEqual([50, 50]);
});

test.each([
  [{ id: 4 }, /^\[id 4, another agent\]/],
  [{ id: 0, query: '5433', offset: null }, /^\[id 2, tool, offset 29\]/],
  [{ id: 99 }, /Ids run from 0 to 4/],
  [{ id: 0, offset: 99 }, /only 14 characters/],
  [{ query: 'absent' }, /No message matches/],
  ['{broken', /Give the id/],
  [null, /Give the id/],
])('the tool answers %j in words', (args, answer) => {
  expect(runRecallTool(history, args)).toMatch(answer);
});

test("the tool's definition is small", () => {
  expect(countRequest({ model: MODEL, messages: [], tools: [recallTool] })).toBeLessThan(75);
});
