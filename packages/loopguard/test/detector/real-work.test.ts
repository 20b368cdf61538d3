import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { edit, fails, raised, read, sh, times, use } from '../support.js';

const BUILD = `${'bundling…\n'.repeat(40)}Built.`;

test.each([
  ['echo N', 200, (i) => sh(`echo ${i}`, `${i}\n`)],
  ['one command with a new number each time', 200, (i) => sh('./next', `${i}`)],
  [
    'one command that prints the time',
    50,
    (i) => sh('date', `Mon Mar  3 10:00:${10 + i} UTC 2031`),
  ],
  ['one command that prints an id', 50, () => sh('uuidgen', `${randomUUID()}\nexit code 0`)],
  ['one command that makes a file', 50, (i) => sh('mktemp', `/tmp/tmp.aB3dEf${1000 + i}`)],
  ['a countdown', 50, (i) => sh('./eta', `finishing in ${90 - i}s`)],
  ['measurements', 50, (i) => sh('./bench', `render: ${400 + i} ms`)],
  ['a rising percentage', 50, (i) => sh('job status', `running, ${i}%`)],
  ['a quiet wait', 50, () => sh('sleep 30 && job status', 'queued')],
  ['a wait, then a look', 50, () => [use('wait', {}, '', { durationMs: 30_000 }), sh('ps', 'cc')]],
  ['a call that blocks', 50, () => use('job', { id: 1 }, 'still running', { durationMs: 30_000 })],
  ['a call told to block', 20, () => use('job', { wait_ms: 9000 }, 'still running')],
  ['a wait as an action', 20, () => [use('ui', { action: 'wait' }, ''), use('look', {}, 'Hm')]],
  ['a check that fails while pending', 20, () => fails('sleep 30; checks', 'build pending')],
  ['a batch of inserts', 50, (i) => use('query', { sql: `INSERT INTO t VALUES (${i})` }, [])],
  ['long numbers with no label', 50, (i) => sh('./size', `bytes: ${1_900_000_000 + i}`)],
  ['paging', 50, (i) => use('read_file', { path: 'a.csv', offset: i }, `${i},1,2`)],
  ['one edit to many files', 50, (i) => edit(`src/${i}/index.ts`, 'a', 'b')],
  ['a silent batch', 50, (i) => sh(`convert ${i}.tif ${i}.png`, '')],
  ['a silent batch by option', 50, (i) => sh(`render -f ${i}`, '')],
  ['a batch of two commands', 50, (i) => [sh(`mkdir d${i}`, ''), sh(`touch d${i}`, '')]],
  ['a batch of deletions', 50, (i) => sh(`find d${i} -name '*.o' -delete`, '')],
  ['a batch by line', 50, (i) => [sh(`sed -i '${i}d' a.ts`, '')]],
  ['a batch by id', 50, (i) => use('close_ticket', { id: i }, { ok: true })],
  ['a batch by position', 50, (i) => use('breakpoint', { file: 'a.c', line: i }, 'Added.')],
  ['a batch by description', 50, (i) => use('todo', { description: `t${i}`, rank: 1 }, 'ok')],
  ['receipts that quote an error', 50, (i) => use('todo', { t: `error ${i}` }, `New: error ${i}`)],
  ['a batch with a green build', 50, (i) => sh(`./rename ${i} && make`, BUILD)],
  ['edits with a green build', 50, (i) => [edit('a.ts', `${i}`, `${i + 1}`), sh('make', BUILD)]],
  [
    'a batch beside an old failure',
    50,
    (i) => [edit(`${i}.ts`, 'a', 'b'), fails('make', 'FAIL z')],
  ],
  ['failures that count down', 50, (i) => [edit('a', `${i}`, 'x'), fails('t', `${50 - i} failed`)]],
  ['several ideas for one failure', 8, (i) => [edit('a', `${i}`, `${i + 1}`), fails('t', 'FAIL')]],
  ['a guide between tasks', 50, (i) => [read('STYLE.md', 'Be brief. '.repeat(50)), read(`${i}`)]],
  ['making sure that names are unused', 10, (i) => fails(`grep -r old${i} .`, 'exit code 1')],
  ['the same, in markup', 10, (i) => fails(`cd a && rg old${i}`, '<returncode>1</returncode>')],
  ['a second look at many files', 2, () => times(20, (i) => read(`${i}`))],
  ['one file name in many folders', 50, (i) => read(`/p/${i}/LICENSE`, 'MIT')],
  ['a few guesses at a name', 4, (i) => fails(`cat r${i}`, `r${i}: not found`)],
  ['many parallel calls that fail alike', 30, (i) => ({ ...fails(`get ${i}`, 'Down'), step: 1 })],
])('spares %s', (_, count, make) => {
  expect(raised(times(count, make))).toEqual([]);
});

test('spares debugging lines that are put in and taken out again', () => {
  const add = times(8, (i) => edit('a.ts', `f${i}()`, `log(); f${i}()`));
  const remove = times(8, (i) => edit('a.ts', `log(); f${i}()`, `f${i}()`));
  expect(raised([...add, ...remove.reverse()])).toEqual([]);
});
