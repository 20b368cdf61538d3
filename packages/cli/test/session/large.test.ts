import { expect, test } from '@jest/globals';
import { appendFileSync } from 'node:fs';
import { bash, call, project } from '../support/project.js';

const inHeapOf = (megabytes) => ({ env: { NODE_OPTIONS: `--max-old-space-size=${megabytes}` } });

test('a log that is larger than the heap resumes, is searched and is exported', async () => {
  const search = call('recall', { query: 'needle_7' });
  const p = await project({ script: [bash('echo first'), 'Done.', search, 'Found.'] });
  await p.run('go');
  const [reply, result] = ['history.reply', 'tool.completed'].map((type) =>
    p.log().find((record) => record.type === type),
  );
  const hay = 'some hay, '.repeat(4000);
  const append = (...records) =>
    appendFileSync(p.logFile(), records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  for (let i = 0; i < 2000; i++) {
    append({ ...reply, position: undefined }, { ...result, output: `${hay}needle_${i * 7}.` });
  }
  append({ type: 'history.cleared' });

  const args = ['run', '--continue', 'look back', '--json'];
  const resumed = await p.start(args, inHeapOf(64)).exited;
  expect([resumed.code, resumed.events('tool.completed')[0].output]).toEqual([
    0,
    expect.stringContaining('hay, needle_7'),
  ]);
  const shell = 'exec > export.json';
  await p.start(['sessions', 'export', p.ids()[0]], { ...inHeapOf(64), shell }).exited;
  const messages = JSON.parse(p.read('export.json'));
  expect([messages.length, messages[8].content]).toEqual([4009, `${hay}needle_7.`]);
});

test('a file of 16 MB is edited in a heap of 256 MB', async () => {
  const text = 'const line = "of a large file";\n'.repeat(500_000);
  const edit = call('edit_file', {
    path: 'big.js',
    edits: [{ old_text: 'a = 1', new_text: 'a = 2' }],
  });
  const p = await project({ files: { 'big.js': `${text}a = 1\n` }, script: [edit, 'Done.'] });
  const { code } = await p.start(['run', 'go', '--yes'], inHeapOf(256)).exited;
  expect([code, p.read('big.js') === `${text}a = 2\n`]).toEqual([0, true]);
});
