import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, project } from '../support/project.js';

test('~ is the home folder, and a folder named ~ is shown so that it can be reached', async () => {
  const shop = await project({
    files: { '~/odd.txt': '' },
    script: [
      call('write_file', { path: '~/notes.txt', content: 'hello' }),
      call('glob', { pattern: '*.txt' }),
      'Written.',
    ],
  });
  const run = await shop.run('Write a note');
  expect(readFileSync(join(shop.home, 'notes.txt'), 'utf8')).toBe('hello');
  expect(run.events('tool.completed').at(-1).output).toBe('./~/odd.txt');
});
