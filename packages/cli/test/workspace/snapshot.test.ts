import { chmodSync, rmSync, truncateSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { changedFiles } from '../../src/workspace/snapshot.js';
import { Workspace } from '../../src/workspace/workspace.js';
import { scratch } from './scratch.js';

test('shows what was made, changed or removed, but not what is ignored or rewritten as it was', async () => {
  const files = { '.gitignore': '*.log', same: 's', edited: '1', gone: '', run: '', huge: '' };
  const { workspace, write, at } = scratch(files);
  truncateSync(at('huge'), 2 ** 30);
  const before = await workspace.snapshot();
  write('same', 's');
  write('edited', '22');
  write('src/né w', '');
  write('debug.log', '');
  rmSync(at('gone'));
  chmodSync(at('run'), 0o755);
  truncateSync(at('huge'), 2 ** 30 + 1);
  const after = await workspace.snapshot();
  expect(changedFiles(before, after)).toEqual(['edited', 'gone', 'huge', 'run', 'src/né w']);
  expect(changedFiles(after, await workspace.snapshot())).toEqual([]);
});

test("the session's own files are no change, even within the working folder", async () => {
  const { options, at } = scratch();
  const workspace = new Workspace({ ...options, dataDir: at('state') });
  const before = await workspace.snapshot();
  await workspace.fit('x'.repeat(5000));
  expect(changedFiles(before, await workspace.snapshot())).toEqual([]);
});

test('a snapshot that could not be taken reports no file as removed', async () => {
  const { workspace, cwd } = scratch({ a: '' });
  const before = await workspace.snapshot();
  rmSync(cwd, { recursive: true });
  expect(changedFiles(before, await workspace.snapshot())).toEqual([]);
});

test('listFiles gives the first files that are not ignored', async () => {
  const { workspace } = scratch({ '.gitignore': 'a', a: '', 'b/c': '', d: '' });
  expect(await workspace.listFiles(2)).toEqual(['.gitignore', 'b/c']);
});
