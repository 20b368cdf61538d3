// Loops in which something changes each time, each beside the good work that it resembles.
import { createHash } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { DoomLoopDetector } from '../../src/index.js';
import { edit, fails, firstAt, raised, read, replay, sh, times, use } from '../support.js';

const hex = (i) => createHash('sha1').update(`${i}`).digest('hex').slice(0, 12);
const word = (i) => hex(i).replace(/\d/g, (digit) => 'ghijklmnop'[digit]);
const script = (n, name = n) =>
  `cat > check${name}.py <<'E'\nimport shop\nprint("attempt ${n}")\nprint(shop.Basket().total())\nE\npython check${name}.py`;
const type = (keys, screen) => use('terminal', { keys, duration: 15 }, screen);
const search = (name) => use('find_file', { name }, `No matches found for "${name}" in /app`);
const firstAlarm = (tries) => {
  const verdicts = replay(tries);
  const at = verdicts.findIndex(({ status }) => status === 'likely');
  return [at + 1, verdicts[at]?.kind];
};

test.each([
  ["a shell's line counter", 4, 'exact-repeat', (i) => fails('go', `bash: line ${i}: go: gone`)],
  ['a hex name in a failure', 4, 'exact-repeat', (i) => fails('up', `box_${hex(i)} has crashed`)],
  [
    'a wrapper that comes and goes',
    4,
    'exact-repeat',
    (i) => sh(['ls', "bash -lc 'ls'", ['/bin/sh', '-c', 'ls']][i % 3], 'a b'),
  ],
  [
    'an edit that keeps what it replaces',
    4,
    'same-write',
    (i) => ({ ...edit('a.py', 'import a', 'import a\nimport b'), output: `Now ${i} lines` }),
  ],
  [
    'an append, and a look at the file',
    7,
    'same-write',
    (i) => [sh('echo x=1 >> .profile', ''), read('.profile', 'x=1\n'.repeat(i + 1))],
  ],
  ["an agent's own edit command", 4, 'same-write', (i) => sh('edit 3:3\na\nb\nend', `${i} lines`)],
  ['a script under rising numbers', 8, 'renumbered', (i) => sh(script(i), `attempt ${i}\n99.95`)],
  [
    'searches that echo the query, with stray hits',
    17,
    'empty-search',
    (i) => (i % 6 === 5 ? use('find_file', { name: word(i) }, `/${word(i)}`) : search(word(i))),
  ],
  [
    'a known failure between looks',
    11,
    'no-progress',
    (i) => [fails('pip install x', 'Timed out'), use('look', { at: word(i) }, word(-i))],
  ],
  [
    'a failing edit between reads',
    11,
    'no-progress',
    (i) => [{ ...edit('a', 'x', 'y'), output: 'No match', isError: true }, read(`f${i}`)],
  ],
  ['a terminal that only echoes', 8, 'dead-terminal', (i) => type(word(i), `Hung\n${word(i)}`)],
  [
    'a terminal that keeps every echo',
    8,
    'dead-terminal',
    (i) => type(word(i), `cat <<E\n${times(i + 1, (k) => `> ${word(k)}\n`).join('')}>`),
  ],
  [
    'one count, asked for in ever new ways',
    4,
    'same-answer',
    (i) => sh(`find logs -name '*.gz' -type f ${'| sort '.repeat(i)}| wc -l`, '12'),
  ],
])('%s is likely at call %i, and is stopped', (_, at, kind, make) => {
  const tries = times(48, make);
  expect(firstAlarm(tries)).toEqual([at, kind]);
  expect(firstAt('confirmed', tries)).toBeGreaterThan(at);
});

test.each([
  ['an import that gets further', (i) => fails('./import', `${i}00 rows\nconnection reset`)],
  ['an answer that is a hex name', (i) => sh('./next-commit', `at ${hex(i)}`)],
  [
    'one line inserted in many places',
    (i) => use('insert', { path: 'a', line: i, text: '@x' }, ''),
  ],
  ['a queue that is cut from a file', (i) => sh("head -1 q && sed -i '1d' q", word(i))],
  ['a check for each shard', (i) => sh(`./verify shard-${i}.tar`, 'valid')],
  ['a script that measures each size', (i) => sh(script(i, ''), `${1000 + 7 * i} rows`)],
  ['small numbered files', (i) => use('write_file', { path: `${i}.txt`, content: `${i}` }, 'ok')],
  ['quiet commands at a live prompt', (i) => type(`mkdir ${word(i)}`, `mkdir ${word(i)}\n/app$`)],
  ['values in a debugger', (i) => type(`p ${word(i)}`, `p ${word(i)}\n$${i} = ${i * 3}\n(gdb)`)],
  ['a game with four keys', (i) => type('wasd'[i % 4], `score ${i}`)],
  [
    'one script that is run again after each edit',
    (i) => [edit('shop.py', `${i}`, `${i + 1}`), sh(script(1), `total ${100 + i}`)],
  ],
])('spares %s', (_, make) => {
  expect(raised(times(40, make))).toEqual([]);
});

test('searches inside a wrapper that find nothing are no errors', () => {
  const grep = (i) => fails(`/bin/bash -lc "grep -r ${word(i)} src"`, 'Exit code: 1\nOutput:\n');
  expect(raised(times(10, grep))).toEqual([]);
});

test('names that the user listed may all be missing', () => {
  const detector = new DoomLoopDetector();
  detector.recordUserMessage(`Are any of these still used? ${times(60, word).join(', ')}`);
  expect(raised(times(60, word).map(search), detector)).toEqual([]);
});

describe('what may be a batch gets warnings, and is never stopped', () => {
  const page = (i) =>
    `<html>\n<h1>Chapter ${i}</h1>\n<p>${'To be written. '.repeat(6)}</p>\n</html>`;
  test.each([
    ['numbered files', (i) => use('write_file', { path: `${i}.html`, content: page(i) }, 'Saved.')],
    ['a script for each id', (i) => sh(`python - <<E\n${page(i)}\nE`, `migrated ${i}`)],
  ])('%s', (_, make) => {
    const tries = times(100, make);
    expect([firstAt('likely', tries), firstAt('confirmed', tries)]).toEqual([8, 0]);
  });
});

describe('the same text, written again and again', () => {
  const rule = () => sh('echo "---" >> out.md', '');
  const page = (i) => use('fetch', { url: word(i) }, `page ${word(i)}`);
  test.each([
    ['new pages', (i) => [page(i), rule()]],
    ['the items of a queue', (i) => [use('next_ticket', {}, word(i)), rule()]],
    ['new pages, by a tool', (i) => [page(i), use('append', { path: 'a', text: '---' }, 'Saved.')]],
    [
      'new pages, by a tool that counts',
      (i) => [page(i), use('add', { path: 'a', text: '---' }, `${i} lines`)],
    ],
  ])('is spared between %s', (_, make) => {
    expect(raised(times(40, make))).toEqual([]);
  });

  test.each([
    ['a command that shows the file', (i) => sh('cat ./out.md', '---\n'.repeat(i + 1))],
    ['a read by its full path', (i) => read('/p/out.md', '---\n'.repeat(i + 1))],
    ['a known failure', () => fails('make', 'No rule')],
  ])('is stopped in spite of %s', (_, make) => {
    expect(
      firstAt(
        'confirmed',
        times(7, (i) => [make(i), rule()]),
      ),
    ).toBeGreaterThan(0);
  });
});

test.each([
  ['a search', (name) => use('search_customers', { query: `${name} Smith` }, 'No results')],
  ['a count', (name) => use('db', { sql: `select count(*) from ${name}` }, [{ count: 0 }])],
])('%s in several words is spared for the names that the user listed', (_, make) => {
  const detector = new DoomLoopDetector();
  detector.recordUserMessage(`Check each of these: ${times(40, word).join(', ')}`);
  expect(raised(times(40, word).map(make), detector)).toEqual([]);
  const guesses = times(12, (i) => make(word(100 + i)));
  expect(firstAt('confirmed', guesses, detector)).toBeGreaterThan(0);
});

describe('a check with no error flag, after each new edit', () => {
  const work = (output) =>
    times(40, (i) => [edit('a.ts', `x${i}`, `y${i}`), sh('npm test', output)]);

  test.each([
    '✓ rejects invalid input\nTests: 12 passed, 12 total\nexit code 0',
    '✓ rejects invalid input\nTests: 12 passed, 12 total',
    '  ✔ error is shown\n  ✔ cannot log in twice\n12 passing',
    'test unknown_user ... ok\ntest invalid ... ok\n2 passed; 0 failed',
    '✓ shows a 404 error\n✓ retries 3 failed jobs\n2 passed',
    'Skipped an unknown option\nDone\nexit code 0',
  ])('passes with %j', (output) => {
    expect(raised(work(output))).toEqual([]);
  });

  test.each([
    'Tests: 1 failed, 11 passed, 12 total\nexit code 0',
    '11 passing\n1 failing',
    '11 passed, 2 errors',
    'FAIL a.test.ts\nTests: 11 passed, 11 total',
    'Tests: 12 passed, 12 total\nexit code 1',
    'Exit code: 0\nOutput:\nError: the build is not done',
  ])('fails with %j', (output) => {
    expect(firstAt('confirmed', work(output))).toBe(36);
  });
});

describe('a silent command on the files that a search finds', () => {
  const batch = (command) => times(40, (i) => sh(command.replace('NAME', word(i)), ''));

  test.each([
    "find src/NAME -name '*.go' | xargs gofmt -w",
    "find NAME -name '*.py' -exec black {} +",
    "grep -rl NAME src | xargs perl -pi -e 's/a/b/g'",
    'rg -l0 NAME | xargs -0 -n 1 -I {} black {}',
    'find NAME -type f | while read f; do black "$f"; done',
    'fd -e py . NAME -x black',
  ])('is a batch: %s', (command) => {
    expect(raised(batch(command))).toEqual([]);
  });

  test.each([
    "find . -name '*.go' | xargs -n 50 grep NAME",
    'find . -type f -exec /bin/grep -l NAME {} +',
    'find . -name NAME | xargs cat',
    'grep -x NAME words.txt',
  ])('is an empty search if it only looks: %s', (command) => {
    expect(firstAt('confirmed', batch(command))).toBe(24);
  });
});
