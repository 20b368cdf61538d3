import { expect, test } from '@jest/globals';
import { scratchDir } from '@longhaul/testkit';
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CheckpointReader } from '../../src/features/checkpoints/store/reader.js';
import { commitAll, contentsOf, folder, git } from './folder.js';

test('sees what was made, changed or removed, but not what is ignored or rewritten as it was', async () => {
  const f = folder({ '.gitignore': '*.log', same: 's', edited: '1\n', gone: 'g\n', run: '' });
  f.sh('truncate -s 1G huge');
  await f.turn(
    'printf s > same; printf "2\\n3\\n" > edited; mkdir src; touch "src/né w" debug.log; rm gone; ' +
      'chmod +x run; truncate -s 2G huge; printf "\\0\\1" > image',
  );
  const none = { added: 0, removed: 0 };
  expect(await f.store.stat()).toEqual([
    { path: 'edited', kind: 'modified', added: 2, removed: 1 },
    { path: 'gone', kind: 'deleted', added: 0, removed: 1 },
    { path: 'huge', kind: 'modified', ...none, omitted: 'uncovered' },
    { path: 'image', kind: 'added', ...none, omitted: 'binary' },
    { path: 'run', kind: 'modified', ...none },
    { path: 'src/né w', kind: 'added', ...none },
  ]);
  expect(f.store.latestScan).toMatchObject({ ignored: ['debug.log'] });
  expect(statSync(join(f.options.dir, 'checkpoints')).mode & 0o777).toBe(0o700);
});

test('the same folder has the same tree', async () => {
  const f = folder({ a: '1' });
  await f.turn('printf 2 > a', 'printf 1 > a');
  const [first, second, third] = f.store.history.map(({ tree }) => tree);
  expect([second === first, third === first]).toEqual([false, true]);
  expect(await f.changed()).toEqual([]);
});

test('another process reads a patch that git applies, between any two checkpoints', async () => {
  const files = { crlf: 'a\r\nb\r\n', latin: Buffer.from('caf\xe9\n', 'latin1'), 'x/y': 'y' };
  const f = folder(files);
  await f.turn(
    'echo first > first',
    'printf "a\\r\\nc\\r\\n" > crlf; echo more >> latin; rm -r x; ln -s crlf x; printf "\\0" > bin',
  );
  const reader = new CheckpointReader(f.options);
  const copy = scratchDir({ ...files, first: 'first\n' });
  const apply = async (range) =>
    execFileSync('git', ['apply'], {
      cwd: copy,
      input: await reader.patch(range, { binary: true }),
      stdio: 'pipe',
    });
  await apply({ from: reader.ofStep(1) });
  expect(contentsOf(copy)).toEqual(f.contents());
  await apply({ from: 2, to: 0 });
  expect(contentsOf(copy)).toEqual(contentsOf(scratchDir(files)));
});

test('gives each file its own patch, whatever its name or content', async () => {
  const f = folder({ 'a-b': '', link: 'text\n', '😀': '', ｚ: '' });
  await f.turn(() => {
    f.sh('rm link; ln -s a-b link; seq 6000 > long');
    for (const name of ['a-b', 'a/b', 'new\nline', ':(x)\t"', '😀', 'ｚ']) {
      f.edit(name, `of ${JSON.stringify(name)}\ndiff --git a/x b/x\n`);
    }
  });
  const diffs = await f.store.diffs();
  expect(diffs).toHaveLength(8);
  for (const { path, patch, omitted, added } of diffs) {
    if (path === 'long') expect([patch, omitted, added]).toEqual(['', 'too long', 6000]);
    else if (path === 'link') expect(patch).toMatch(/-text[^]*\+a-b/);
    else
      expect([added, patch]).toEqual([2, expect.stringContaining(`+of ${JSON.stringify(path)}`)]);
  }
});

test("leaves the user's repository as it is, and runs none of its hooks, filters or monitors", async () => {
  const f = folder({ 'a.txt': 'a\r\n$Id: 1 $\r\n', staged: '1', stashed: '1' });
  commitAll(f.root);
  f.sh('echo 2 > stashed');
  git(f.root, 'stash');
  f.sh('echo 2 > staged; git add staged; echo "* text eol=lf ident filter=mark" > .gitattributes');
  const mark = join(f.home, 'mark');
  writeFileSync(mark, `#!/bin/sh\ntouch ${f.home}/ran\ncat`, { mode: 0o755 });
  const config = `[filter "mark"]\nclean = ${mark}\nsmudge = ${mark}\n[core]\nfsmonitor = ${mark}\n`;
  for (const file of [f.at('.git/config'), join(f.home, '.gitconfig')])
    appendFileSync(file, config);
  f.sh(`mkdir -p .git/hooks bin; cp ${mark} .git/hooks/post-index-change; cp ${mark} bin/git`);
  f.options.env.PATH = `${f.at('bin')}:bin:${process.env.PATH}`;
  f.reopen();
  const before = [contentsOf(f.at('.git')), f.contents()];

  await f.turn('echo changed > a.txt; rm staged');
  expect(String(await f.store.patch())).toContain('-$Id: 1 $\r\n');
  await f.undo();
  expect([contentsOf(f.at('.git')), f.contents()]).toEqual(before);
  expect(existsSync(join(f.home, 'ran'))).toBe(false);
});

test('ignores what git does, and so covers an ignored file that the repository tracks', async () => {
  const f = folder({ '.gitignore': 'dist', 'dist/kept': '1' });
  commitAll(f.root);
  git(f.root, 'add', '-f', 'dist/kept');
  f.sh('mkdir -p .git/info; echo local > .git/info/exclude');
  writeFileSync(join(f.home, '.gitconfig'), '[core]\nexcludesFile = ~/ignored');
  writeFileSync(join(f.home, 'ignored'), '*.swp');
  await f.turn('echo 2 > dist/kept; touch dist/other local a.swp');
  expect(await f.changed()).toEqual(['dist/kept']);
});

test('covers the files of nested repositories, old and new, with or without a commit', async () => {
  const f = folder({ 'lib/a': '1', 'lib/.gitignore': '*.o', 'lib/deep/b': '1', file: '' });
  git(f.at('lib/deep'), 'init', '-q');
  git(f.at('lib'), 'init', '-q');
  const before = f.contents();
  await f.turn(
    'echo 2 > lib/a; rm lib/deep/b; git init -q empty; git init -q new; touch new/c lib/x.o',
    'touch lib/deep/again',
  );
  expect(await f.changed()).toEqual(['lib/a', 'lib/deep/again', 'lib/deep/b', 'new/c']);
  await f.undo();
  expect(f.contents()).toEqual({ ...before, 'lib/x.o': '' });
  await f.turn('rm file; git init -q file; touch file/d');
  expect(await f.changed()).toEqual(['file', 'file/d']);
});

test('a file that stops being ignored is not new, and one that starts to be is still covered', async () => {
  const f = folder({ '.gitignore': '.env\nkeys/', '.env': 'secret', 'keys/a': 'a', 'src/a': '1' });
  const before = f.contents();
  await f.turn('echo src > .gitignore', 'echo 2 > src/a');
  expect(await f.changed()).toEqual(['.gitignore', 'src/a']);
  await f.undo();
  expect(f.contents()).toEqual(before);
});

test('what was installed before it was ignored is no part of the work, but is undone', async () => {
  const f = folder();
  await f.turn('mkdir modules; touch modules/a main', 'echo modules > .gitignore');
  expect(await f.changed()).toEqual(['.gitignore', 'main']);
  await f.undo();
  expect(f.contents()).toEqual({});
});

test('passes over pipes, and names a file whose name git cannot be given', async () => {
  const f = folder({ a: '1', b: '1' });
  writeFileSync(Buffer.concat([Buffer.from(f.at('caf')), Buffer.of(0xe9)]), '');
  await f.turn('rm a; mkfifo a pipe; echo 2 > b');
  expect([await f.changed(), f.problems]).toEqual([['a', 'b'], []]);
  expect((await f.undo()).message).toMatch(/Restored a, b\.\n.*cannot be read: caf\ufffd/);
  expect(f.sh('cat a')).toBe('1');
});

test('stops saving a large file that changes all the time', async () => {
  const f = folder({ db: 'x'.repeat(400), small: '' }, { limits: { bytesOfOneFile: 1000 } });
  await f.turn('echo >> db', 'echo >> db; echo >> small');
  expect(f.store.latestScan.unsaved.map(([path]) => path)).toEqual(['db']);
  await f.undo();
  expect(f.contents()).toEqual({ db: 'x'.repeat(400), small: '' });
});

test("the sessions' own files are no change, even within the folder", async () => {
  const f = folder({ a: '' });
  f.options.dir = f.at('my [state]/1');
  f.reopen();
  await f.turn('touch b');
  expect(await f.changed()).toEqual(['b']);
});

test.each([
  ['no git', { env: { PATH: '/nowhere' } }, /git is not installed/],
  ['too many files', { limits: { files: 1 } }, /over 1 files/],
  ['too many bytes', { limits: { bytes: 1 } }, /in files that are not ignored/],
])(
  'with %s, it says so once, and what the file tools did is still undone',
  async (_, options, why) => {
    const f = folder({ a: '1', b: '1' }, options);
    await f.turn(() => [f.edit('a', '2'), f.edit('new/c', '2')], 'echo 3 | tee a b');
    expect(f.problems).toEqual([expect.stringMatching(why)]);
    expect((await f.store.stat()).map(({ path }) => path)).toEqual(['a', 'new/c']);
    await f.undo();
    expect(f.contents()).toEqual({ a: '1', b: '3\n' });
    await f.redo();
    expect(f.contents()).toEqual({ a: '3\n', b: '3\n', 'new/c': '2' });
  },
);

test('a folder that has gone is not taken for an empty one', async () => {
  const f = folder({ a: '' });
  await f.turn('touch b', 'rm -r "$PWD"');
  expect([await f.changed(), f.problems.length]).toEqual([['b'], 1]);
  await expect(f.undo()).rejects.toThrow(/no longer there/);
});

test('goes on after a kill that tore the journal and left a lock', async () => {
  const f = folder({ a: '1' });
  await f.turn('echo 2 > a');
  const store = join(f.options.dir, 'checkpoints');
  appendFileSync(join(store, 'timeline.jsonl'), '{"type":"checkpoint","id":2,"cha');
  writeFileSync(join(store, 'index.lock'), '');
  f.reopen();
  await f.turn('touch b');
  f.reopen();
  expect([await f.changed(), f.problems]).toEqual([['a', 'b'], []]);
});

test('a store of a later version is refused', () => {
  const { options } = folder();
  mkdirSync(join(options.dir, 'checkpoints'), { recursive: true });
  writeFileSync(join(options.dir, 'checkpoints/timeline.jsonl'), '{"type":"opened","version":3}\n');
  expect(() => new CheckpointReader(options)).toThrow(/newer Longhaul/);
});
