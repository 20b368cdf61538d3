import { expect, test } from '@jest/globals';
import { scratch } from './scratch.js';

test('listFiles gives the first files that are not ignored', async () => {
  const { workspace } = scratch({ '.gitignore': 'a', a: '', 'b/c': '', d: '' });
  expect(await workspace.listFiles(2)).toEqual(['.gitignore', 'b/c']);
});

test('a change that could not be undone is not made', async () => {
  const { call, workspace, read } = scratch({ a: 'old' });
  workspace.beforeWrite = () => Promise.reject(new Error('no room'));
  expect((await call('write_file', { path: 'a', content: 'new' })).output).toMatch(/for undo/);
  expect(read('a')).toBe('old');
});
