import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Workspace } from '../../src/workspace/workspace.js';
import { scratch } from './scratch.js';

function project(files: Record<string, string | Buffer>) {
  const made = scratch(files);
  async function turn(...writes: [path: string, content: string][]) {
    made.workspace.undo.beginTurn();
    for (const [path, content] of writes) await made.call('write_file', { path, content });
  }
  return { ...made, turn, undo: () => made.workspace.undo.undo() };
}

test('takes back turn after turn, passing over those that changed nothing', async () => {
  const original = Buffer.from('\ufeffone\r\n', 'utf16le');
  const { turn, undo, at, cwd } = project({ a: original });
  await turn(['a', 'two']);
  const second = readFileSync(at('a'));
  await turn(['a', 'three'], ['new/deep/b', 'b'], ['new/c', 'c'], ['a', 'four']);
  await turn(['a', 'four']);

  expect(await undo()).toEqual({ restored: ['a', 'new/c', 'new/deep/b'], conflicts: [] });
  expect([readdirSync(cwd), readFileSync(at('a'))]).toEqual([['a'], second]);
  await undo();
  expect(readFileSync(at('a'))).toEqual(original);
  expect(await undo()).toEqual({ restored: [], conflicts: [] });
});

test('refuses what changed since, until it is as the turn left it', async () => {
  const { turn, undo, write, read, at } = project({ a: 'a', b: 'b', c: 'c', d: 'd', other: 'D' });
  await turn(['a', 'A'], ['b', 'B'], ['c', 'C'], ['d', 'D'], ['new', 'new']);
  write('a', 'mine');
  write('new', 'mine');
  rmSync(at('c'));
  rmSync(at('d'));
  symlinkSync('other', at('d'));

  expect(await undo()).toEqual({ restored: ['b'], conflicts: ['a', 'c', 'd', 'new'] });
  expect(['a', 'b', 'new', 'other'].map(read)).toEqual(['mine', 'b', 'mine', 'D']);
  write('a', 'A');
  expect((await undo()).restored).toEqual(['a']);
});

test('survives a resume, in a folder made on first need for its owner alone', async () => {
  const { turn, options, read, call } = project({ a: 'old' });
  await call('read_file', { path: 'a' });
  expect(existsSync(options.dataDir)).toBe(false);
  await turn(['a', 'new']);
  expect(statSync(join(options.dataDir, 'undo')).mode & 0o777).toBe(0o700);
  await new Workspace(options).undo.undo();
  expect(read('a')).toBe('old');
});

test('a record of another version is refused', async () => {
  const { turn, undo, options } = project({});
  await turn(['a', 'new']);
  writeFileSync(join(options.dataDir, 'undo/1/turn.json'), '{"version":2,"changes":[]}');
  await expect(undo()).rejects.toThrow(/newer Longhaul/);
});

test('a change that could not be undone is not made', async () => {
  const { call, options, read } = project({ a: 'old' });
  writeFileSync(options.dataDir, 'in the way');
  expect((await call('write_file', { path: 'a', content: 'new' })).output).toMatch(/for undo/);
  expect(read('a')).toBe('old');
});
