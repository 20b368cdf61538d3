import { expect, test } from '@jest/globals';
import { scratchDir } from '@longhaul/testkit';
import fc from 'fast-check';
import {
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { contentsOf, folder } from './folder.js';

test('takes back turn after turn, passing over those that changed nothing, and returns', async () => {
  const f = folder({ a: Buffer.from('\ufeffone\r\n', 'utf16le') });
  f.sh('mkdir empty');
  const first = f.contents();
  await f.turn('echo two > a');
  const second = f.contents();
  await f.turn('echo three > a; mkdir -p new/deep; touch new/deep/b new/c empty/d', 'echo 4 > a');
  const third = f.contents();
  await f.turn('echo 5 > a', 'echo 4 > a');

  expect((await f.undo()).message).toBe('Restored a. Removed empty/d, new/c, new/deep/b.');
  expect([readdirSync(f.root), f.contents()]).toEqual([['a', 'empty'], second]);
  await f.undo();
  expect(f.contents()).toEqual(first);
  expect((await f.undo()).message).toBe('There is nothing to undo.');
  await f.redo();
  expect(f.contents()).toEqual(second);
  await f.redo();
  expect(f.contents()).toEqual(third);
  expect((await f.redo()).message).toBe('There is nothing to redo.');
});

test('new work ends the chance to redo, and is undone before the older', async () => {
  const f = folder();
  await f.turn('touch a');
  await f.turn('touch b');
  await f.undo();
  f.work('touch c');
  await f.take();
  expect((await f.redo()).files).toEqual([]);
  expect([(await f.undo()).files, (await f.undo()).files]).toEqual([['c'], ['a']]);
});

test('names what the user changed and does nothing, until that is as the turn left it', async () => {
  const f = folder({ a: 'a', b: 'b', c: 'c', d: 'd', other: 'D' });
  await f.turn('for name in a b c d new; do echo turn > $name; done');
  f.sh('echo mine | tee a new; rm c d; ln -s other d');
  const mine = f.contents();
  expect(await f.undo()).toMatchObject({ files: [], conflicts: ['a', 'c', 'd', 'new'] });
  expect(f.contents()).toEqual(mine);

  f.sh('rm d new; echo turn | tee a c d; echo mine > other');
  expect((await f.undo()).files).toEqual(['a', 'b', 'c', 'd']);
  expect(f.contents()).toEqual({ a: 'a', b: 'b', c: 'c', d: 'd', other: 'mine\n' });
});

test('a forced undo or redo loses nothing', async () => {
  const f = folder({ a: 'start' });
  await f.turn('printf agent > a');
  f.sh('printf mine > a');
  await f.undo({ force: true });
  expect(f.contents()).toEqual({ a: 'start' });
  f.sh('printf later > a');
  expect((await f.redo()).conflicts).toEqual(['a']);
  await f.redo({ force: true });
  expect(f.contents()).toEqual({ a: 'mine' });
  await f.undo();
  expect(f.contents()).toEqual({ a: 'later' });
});

test("the user's work between two turns is kept, though the agent has built on it", async () => {
  const f = folder({ a: '0\n' });
  await f.turn('echo 1 >> a');
  f.sh('echo mine >> a; echo mine > notes');
  await f.turn('echo 2 >> a');
  expect(await f.changed()).toEqual(['a']);
  expect((await f.undo({ to: 0 })).conflicts).toEqual(['a']);
  await f.undo({ messageAfter: 1 });
  expect(f.contents()).toEqual({ a: '0\n1\nmine\n', notes: 'mine\n' });
  await f.undo({ force: true });
  expect(f.contents()).toEqual({ a: '0\n', notes: 'mine\n' });
});

test('goes to a step, back or forth, and refuses one whose folder it does not know', async () => {
  const f = folder();
  await f.turn('touch 1', 'touch 2');
  f.work('touch 3');
  f.work('touch 4');
  await f.take();
  const filesAt = async (to) => (await f.undo({ to })) && readdirSync(f.root).join('');
  expect([await filesAt(1), await filesAt(2), await filesAt(0)]).toEqual(['1', '12', '']);
  expect(await filesAt(4)).toBe('1234');
  await expect(f.undo({ to: 3 })).rejects.toThrow(/nearest are those of steps 2 and 4/);
  await expect(f.undo({ to: 5 })).rejects.toThrow(/from 0 to 4/);
});

test('a rollback of all or some files keeps the attempt where a diff finds it', async () => {
  const f = folder({ 'a.test': 'test', a: 'code' });
  await f.turn('echo weak > a.test; echo better > a');
  f.store.restore({ to: 0, by: 'rollback', only: (path) => path.endsWith('.test') });
  expect(f.contents()).toEqual({ 'a.test': 'test', a: 'better\n' });
  await f.take();
  f.store.restore({ to: 0, by: 'rollback' });
  expect([await f.changed(), f.contents().a]).toEqual([[], 'code']);
  expect(await f.changed({ to: f.store.ofStep(1) })).toEqual(['a', 'a.test']);
  expect((await f.undo()).files).toEqual([]);
});

test('undoes what the file tools did to ignored files and outside the folder, and shows no line of it', async () => {
  const f = folder({ '.gitignore': '.env\nout', '.env': 'KEY=1', a: '1' });
  const outside = scratchDir({ rc: 'old' });
  const before = f.contents();
  await f.turn(() => {
    f.sh('printf 2 > a');
    for (const path of ['a', '.env', 'out/new', join(outside, 'rc')]) f.edit(path, 'KEY=2');
  }, 'echo >> .env');
  expect(String(await f.store.patch()).match(/^diff.*/gm)).toEqual(['diff --git a/a b/a']);
  await f.undo();
  expect([f.contents(), contentsOf(outside)]).toEqual([before, { rc: 'old' }]);
  f.sh('echo mine > .env');
  expect((await f.redo()).conflicts).toEqual(['.env']);
});

test('leaves and names huge files, but restores one that only became huge', async () => {
  const f = folder({ grown: 'small' });
  f.sh('truncate -s 17M shrunk');
  await f.turn('truncate -s 17M grown made; echo small > shrunk');
  expect((await f.undo()).message).toMatch(/^Restored grown\.\n.*no copy was kept: made, shrunk/);
  expect(f.sh('cat grown shrunk; ls')).toBe('smallsmall\ngrown\nmade\nshrunk\n');
  await f.redo();
  expect(statSync(f.at('grown')).size).toBe(17 << 20);
});

test('a private file comes back private', async () => {
  const f = folder({ key: 'k', edited: 'e' });
  f.sh('chmod 600 key; chmod 440 edited');
  await f.turn('rm key; chmod u+w edited; echo 2 > edited; chmod u-w edited');
  await f.undo();
  const modes = ['key', 'edited'].map((name) => statSync(f.at(name)).mode & 0o777);
  expect([modes, f.contents()]).toEqual([[0o600, 0o440], { key: 'k', edited: 'e' }]);
});

test('if one file cannot be restored, none is', async () => {
  const f = folder({ '.gitignore': '*.log', a: '1', gone: '1', z: '1' });
  await f.turn('echo 2 > a; rm gone z; mkdir new z; touch new/b z/kept.log');
  const after = f.contents();
  await expect(f.undo()).rejects.toThrow(/Cannot restore z: a folder .* Nothing was changed\./);
  expect(f.contents()).toEqual(after);
  expect(f.reopen()).toBeUndefined();
  f.sh('rm z/kept.log');
  expect((await f.undo()).files).toEqual(['a', 'gone', 'new/b', 'z']);
});

test('never writes or removes through a link that has taken the place of a folder', async () => {
  const outside = scratchDir({ old: 'theirs', new: 'new' });
  const f = folder({ 'src/old': 'ours' });
  await f.turn('printf new > src/new', `rm -r src; ln -s ${outside} src`);
  await f.undo({ to: 1 });
  expect(f.contents()).toEqual({ 'src/old': 'ours', 'src/new': 'new' });
  await f.turn('rm src/old');
  f.sh(`rm -r src; ln -s ${outside} src`);
  await expect(f.undo({ force: true })).rejects.toThrow(/behind a link/);
  expect(contentsOf(outside)).toEqual({ old: 'theirs', new: 'new' });
});

test("after a kill, the last step's changes are the agent's, and later ones the user's", async () => {
  const f = folder({ a: '1', b: '1' });
  await f.begin();
  f.work(() => [f.edit('a', '2'), f.sh('echo 2 > b')]);
  f.store.close();
  await sleep(50);
  // A second's grace follows the last sign of life.
  const died = new Date(Date.now() - 1025);
  utimesSync(join(f.options.dir, 'checkpoints/heartbeat'), died, died);
  f.sh('echo mine | tee a notes');
  f.reopen();
  expect((await f.undo()).conflicts).toEqual(['a']);
  await f.undo({ force: true });
  expect(f.contents()).toEqual({ a: '1', b: '1', notes: 'mine\n' });
});

test('a restore that was killed halfway is finished, but for what has been changed since', async () => {
  const f = folder({ a: '1', b: '1', c: '1' });
  await f.turn('printf 2 | tee a b c');
  await f.undo();
  const journal = join(f.options.dir, 'checkpoints/timeline.jsonl');
  writeFileSync(journal, readFileSync(journal, 'utf8').replace('{"type":"restored"}\n', ''));
  f.sh('printf 2 > b; printf mine > c; touch .longhaul-restoring');
  expect(f.reopen()).toMatchObject({ by: 'undo' });
  expect(f.contents()).toEqual({ a: '1', b: '1', c: 'mine' });
  expect((await f.redo()).conflicts).toEqual(['c']);
});

test('whatever the steps did, every step can be returned to, in any order', async () => {
  const path = fc.constantFrom('a', 'b', 'a/b', 'a/c', 'a/b/c', 'b/a');
  const make = fc.constantFrom('echo 1 >', 'echo 2 >', 'ln -s /nowhere', 'install /dev/null', ':');
  const clear = (name) =>
    `for p in ${name
      .split('/')
      .map((_, i, all) => all.slice(0, i + 1).join('/'))
      .join(' ')}; do [ -d $p ] || rm -f $p; done; rm -rf ${name}; mkdir -p $(dirname ${name})`;
  const command = fc.tuple(path, make).map(([name, how]) => `${clear(name)}; ${how} ${name}`);
  const step = fc.array(command, { minLength: 1, maxLength: 3 }).map((all) => all.join('; '));
  const steps = fc.array(step, { minLength: 4, maxLength: 4 });
  const order = fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 5 });
  const property = fc.asyncProperty(steps, order, async (commands, targets) => {
    const f = folder();
    const states = [f.contents()];
    await f.turn(...commands.map((it) => () => [f.sh(it), states.push(f.contents())]));
    for (const to of targets) {
      await f.undo({ to });
      expect(f.contents()).toEqual(states[to]);
    }
    while ((await f.redo()).files.length > 0);
    expect([f.contents(), f.problems]).toEqual([states[4], []]);
    expect(existsSync(f.at('.longhaul-restoring'))).toBe(false);
  });
  await fc.assert(property, { seed: 14, numRuns: 4 });
});
