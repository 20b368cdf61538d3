import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchDir } from '@longhaul/testkit';
import { savedPath } from '../workspace/scratch.js';
import { inSandbox } from './available.js';
import { sandboxed } from './sandboxed.js';

const SECRET = 'made-up-secret';

inSandbox('writing', () => {
  test('commands and file tools write the project and nothing beside it, links or not', async () => {
    const { run, call, home, read } = sandboxed({ setUp: 'ln -s "$HOME" out; ln -s "$HOME/b" b' });
    expect(await run('echo hi > a; cat a')).toBe('hi');
    expect(read('a')).toBe('hi\n');
    for (const path of [`${home}/a`, 'out/a', 'b', '../a']) {
      const refusal = /sandbox allows writes only in the project.*`\[sandbox\] write`/;
      expect(await run(`echo hi > ${path}`)).toMatch(refusal);
      expect((await call('write_file', { path, content: 'hi' })).output).toMatch(refusal);
    }
    expect(readdirSync(home).sort()).toEqual(['.gitconfig', '.local']);
  });

  test("`write` opens a folder, made if need be, but never Longhaul's own", async () => {
    const write = ['~/.cache/tool', '~/.local', '~/.local/state/longhaul/sessions'];
    const { run, home, told } = sandboxed({ write });
    expect(await run('echo a > ~/.cache/tool/a && echo b > ~/.local/b && echo ok')).toBe('ok');
    expect(readFileSync(join(home, '.cache/tool/a'), 'utf8')).toBe('a\n');
    const sessions = '~/.local/state/longhaul/sessions';
    expect(await run(`mkdir ${sessions}/mine/inbox`)).toMatch(/Longhaul's own/);
    expect(await run('mv ~/.local/state ~/.local/moved')).toMatch(/busy/);
    expect(readdirSync(join(home, '.local/state/longhaul/sessions/mine'))).toEqual(['outputs']);
    expect(told[0]).toMatch(/cannot open .*sessions, which is Longhaul's/);
  });

  test("/tmp is the run's own, the same to commands and file tools, and gone at the end", async () => {
    const { run, call, sandbox } = sandboxed();
    const name = `/tmp/only-inside-${process.pid}`;
    await call('write_file', { path: `${name}/a.sh`, content: `echo made > ${name}/b` });
    expect(await run(`sh ${name}/a.sh; test -f "$(mktemp)" && echo ok`)).toBe('ok');
    expect((await call('read_file', { path: `${name}/b` })).output).toMatch(/made/);
    expect(existsSync(name)).toBe(false);

    const folder = dirname(sandbox.hostPath('/tmp'));
    await run('mkdir -p /tmp/stubborn/x; chmod 0 /tmp/stubborn');
    await sandbox.close();
    expect(existsSync(folder)).toBe(false);
  });

  test("the project's config can be read but not changed, and no file tool makes one", async () => {
    const { run, call, read } = sandboxed({ files: { '.longhaul.toml': '# mine\n' } });
    expect(await run('echo x >> .longhaul.toml')).toMatch(/Longhaul's config/);
    expect(await run('rm .longhaul.toml')).toMatch(/Longhaul's config/);
    const made = await call('write_file', { path: 'sub/.longhaul.toml', content: '' });
    expect([made.isError, read('.longhaul.toml')]).toEqual([true, '# mine\n']);
  });

  test("a command in a subfolder cannot leave a config that would replace the checkout's", async () => {
    const files = { '.longhaul.toml': '# mine\n', 'sub/a': '' };
    const { run, has } = sandboxed({ files, setUp: 'git init -q', folder: 'sub' });
    expect(await run('touch .longhaul.toml')).toMatch(/must not change in the sandbox/);
    expect(has('.longhaul.toml')).toBe(false);
  });

  test('nor can one from the top leave it in a subfolder', async () => {
    const files = { '.longhaul.toml': '# mine\n', 'old/.longhaul.toml': '', 'sub/a': '' };
    const { run, has, sandbox, told } = sandboxed({ files, setUp: 'git init -q' });
    await run('touch sub/.longhaul.toml');
    await sandbox.audit();
    expect(['sub', 'old', '.'].map((it) => has(`${it}/.longhaul.toml`))).toEqual([
      false,
      true,
      true,
    ]);
    expect(told).toEqual([expect.stringMatching(/moved to .*sub\/.longhaul.toml.disarmed/)]);
  });
});

inSandbox('reading', () => {
  test('credentials and other sessions are hidden from commands and from every tool', async () => {
    const hidden = ['.ssh/id', '.netrc', '.config/gh/hosts.yml', '.config/longhaul/config.toml'];
    hidden.push('.local/state/longhaul/sessions/other/log.jsonl');
    const { run, call, home } = sandboxed({
      home: { notes: 'plain', ...Object.fromEntries(hidden.map((name) => [name, SECRET])) },
      setUp: 'ln -s "$HOME/.ssh/id" link',
    });
    expect(await run('cat ~/notes')).toBe('plain');
    for (const path of ['link', ...hidden.map((name) => join(home, name))]) {
      expect(await run(`cat ${path}`)).toMatch(
        /The sandbox refused .*(credentials|Longhaul's own)/,
      );
      expect((await call('read_file', { path })).output).toMatch(/^Cannot read.*sandbox/);
    }
    expect((await call('list_files', { path: `${home}/.ssh` })).isError).toBe(true);
    const found = await call('grep', { pattern: `${SECRET}|plain`, path: home });
    expect(found.output).toBe(`${home}/notes:1:plain`);
  });

  test("the session's saved outputs can be read", async () => {
    const { run, call } = sandboxed();
    const path = savedPath(await run('seq 5000'));
    expect(await run(`sed -n 2500p ${path}`)).toBe('2500');
    expect((await call('read_file', { path, offset: 2500, limit: 1 })).output).toMatch(/\t2500/);
  });

  test('deny rules hold inside scripts, and moving a folder does not lift them', async () => {
    const outside = scratchDir({ 'a.txt': SECRET });
    const { run, read } = sandboxed({
      files: { 'a/b/k.private': SECRET, 'vault/k': SECRET, 'spec.md': 'kept', 'a/b/plain': '' },
      deny: ['read(*.private)', 'read(vault/**)', `read(${outside}/*.txt)`, 'edit(spec.md)'],
    });
    const script = `node -e "fs.readFileSync('a/b/k.private')"`;
    expect(await run(script)).toMatch(/refused a\/b\/k.private: the rule read\(\*\.private\)/);
    const attempts = `grep -r made . ${outside}; mv a c; mv vault v; ln a/b/k.private l; cat c/b/* v/* l`;
    expect(await run(attempts)).not.toMatch(SECRET);
    expect(await run('cat spec.md; echo x > spec.md')).toMatch(/^kept[^]*rule edit\(spec.md\)/);
    expect([read('spec.md'), read('a/b/k.private')]).toEqual(['kept', SECRET]);
    expect(await run(`node -e "fs.renameSync('a/b/plain', 'plain')"`)).toBe('(no output)');
  });

  test('a denied file that the user saves anew during the run stays hidden', async () => {
    const { run, onHost, told } = sandboxed({ files: { '.env': 'old' }, deny: ['read(.env)'] });
    await run('true');
    onHost(`echo ${SECRET} > draft; mv draft .env`);
    expect(await run('cat .env')).toMatch(/Permission denied/);
    expect(told).toEqual([
      expect.stringMatching(/starts anew, because .*\.env was replaced/),
      expect.stringMatching(/refused \.env: the rule read\(\.env\)/),
    ]);
  });

  test("a host's socket is out of reach, and a command's own works", async () => {
    const { run, home } = sandboxed();
    const server = createServer((socket) => socket.end('reached')).listen(join(home, 's'));
    await once(server, 'listening');
    const client = (path) => `net.connect('${path}').pipe(process.stdout)`;
    const output = await run(`node -e "${client(join(home, 's'))}"`);
    server.close();
    expect(output).toMatch(/connect E(ACCES|CONNREFUSED)/);
    const own = `net.createServer((s) => s.end('own')).listen('s', () => ${client('s')}).unref()`;
    expect(await run(`node -e "${own}"`)).toBe('own');
  });

  test('a program that is installed in /var/tmp runs, and its neighbours stay hidden', async () => {
    const [bin, other] = [1, 2].map(() => mkdtempSync('/var/tmp/longhaul-test-'));
    try {
      writeFileSync(join(bin, 'greet'), 'echo hello', { mode: 0o755 });
      const { run } = sandboxed({ env: { PATH: `${bin}:${process.env.PATH}` } });
      expect(await run(`${bin}/greet; ls ${other}`)).toMatch(/^hello\n.*No such file/);
    } finally {
      for (const folder of [bin, other]) rmSync(folder, { recursive: true });
    }
  });

  test('an error that the sandbox did not cause gets no word from it', async () => {
    const { run } = sandboxed({ files: { 'a.sh': '' } });
    expect(await run('./a.sh; cat missing /tmp/missing /no/such; /etc/passwd')).not.toMatch(
      /sandbox/,
    );
  });
});
