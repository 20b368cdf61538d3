import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { bash, lines, project, read, write } from './project.js';

describe('links', () => {
  const { manager, top, workspace } = project(['.env', 'secrets/key', '../outside/deep/d.txt'], {
    out: '../outside',
    deep: '../outside/deep',
    dangling: '../outside/new.txt',
    notes: '.env',
    alias: 'secrets',
    circle: 'circle',
    'sub/away': '../../outside/c.txt',
  });

  test.each([
    [read('out/c.txt'), 'c.txt'],
    [write('out/new/file.txt'), 'new/file.txt'],
    [write('dangling'), 'new.txt'],
    [bash('cat out/c.txt'), 'c.txt'],
    [bash('cat deep/../c.txt'), 'c.txt'],
    [bash('cd deep && cat ../c.txt'), 'c.txt'],
    [bash('grep -R x sub'), 'c.txt'],
  ])('one that leads outside asks, and shows the real path: %j', (call, real) => {
    const verdict = manager({ allow: ['edit(**)', 'read(out/**)'] }).check(call);
    expect(verdict).toMatchObject({ action: 'ask', rule: 'default:outside-workspace' });
    expect(verdict.reason).toContain(join(top, 'outside', real));
  });

  test('another name does not hide a file from a rule', () => {
    expect(manager().check(read('notes')).rule).toBe('default:env-file');
    expect(manager({ deny: ['read(secrets/**)'] }).check(read('alias/key')).action).toBe('deny');
    expect(manager({ deny: ['read(alias/**)'] }).check(read('secrets/key')).action).toBe('deny');
  });

  test('a link to itself ends', () => {
    expect(manager().check(read('circle/x')).action).toBe('allow');
  });

  test('the workspace itself may be a link', () => {
    symlinkSync(workspace, join(top, 'linked'));
    const permissions = manager({ workspace: join(top, 'linked'), deny: ['read(sub/**)'] });
    expect(permissions.check(read(join(top, 'linked/a.txt'))).action).toBe('allow');
    expect(permissions.check(read(join(top, 'linked/sub/b.txt'))).action).toBe('deny');
  });
});

describe('.env files', () => {
  const { manager } = project(['.env', '.env.example', 'app/.env.local', 'app/main.ts']);

  test.each(['.env', 'app/.env.local', 'sub/../.env', 'prod.env', '.envrc', '.ENV'])(
    '%s asks, even under a broad rule',
    (path) => {
      const verdict = manager({ allow: ['read_file', 'read(**)'] }).check(read(path));
      expect(verdict).toMatchObject({ action: 'ask', rule: 'default:env-file' });
    },
  );

  test.each(lines`
    cat .env
    cat < .env
    cat .e*
    cat .[e]n?
    cat .{env,x}
    cat app/.*local
    echo "$(<.env)"
    grep KEY .env
    grep -f .env a.txt
    grep -r KEY .
    grep -r KEY
    grep -r --max-count 1 KEY
    grep -d recurse KEY
    grep -r --exclude=.env KEY .
    grep -r --exclude=x --include=*.ts KEY .
    rg --hidden KEY
    rg -g '.e*' KEY
    rg -tsh KEY
    diff -rN sub app
    git show HEAD:.env
    git show --stat HEAD:.env
    cp .env copy
    tar cf all.tar app
    node --env-file=.env app/main.ts
  `)('asks about %s', (command) => {
    const verdict = manager({ allow: ['bash(*)'] }).check(bash(command));
    expect(verdict).toMatchObject({ action: 'ask', rule: 'default:env-file' });
  });

  test.each(lines`
    cat .env.example
    cat *
    cat '.e*'
    ls -a .env
    grep .env a.txt
    grep -r KEY sub
    grep -r KEY --include='*.ts' .
    grep -r KEY --exclude='.env*' .
    rg KEY
    rg -g '*.{ts,js}' KEY
    git diff
  `)('allows %s', (command) => {
    expect(manager().check(bash(command)).action).toBe('allow');
  });

  test('examples are ordinary, and a rule that names the file allows it', () => {
    expect(manager().check(read('.env.example')).action).toBe('allow');
    expect(manager({ allow: ['read(.env*)'] }).check(read('app/.env.local')).action).toBe('allow');
    expect(manager().check({ tool: 'grep', args: { pattern: 'K', path: '.env' } }).action).toBe(
      'ask',
    );
  });
});

describe('deny read(secrets/**)', () => {
  const { manager } = project(['secrets/key']);
  const permissions = manager({
    allow: ['bash', 'edit_file', 'mcp__*'],
    deny: ['read(secrets/**)'],
  });

  test.each([
    read('secrets/key'),
    read('./sub/..//secrets/key'),
    { tool: 'Read', args: { file_path: 'secrets/key' } },
    { tool: 'read_file', args: '{"filePath":"secrets/key"}' },
    { tool: 'list_files', args: { path: 'secrets' } },
    { tool: 'glob', args: { pattern: '{sub,secrets}/*' } },
    { tool: 'edit_file', args: { path: 'secrets/key' } },
    { tool: 'mcp__files__read_many', args: { paths: ['a.txt', 'secrets/key'] } },
    ...lines`
      cat */*
      cd secrets
      grep -r x .
      grep x *
      rg x
      base64 secrets/key
      cp -r . sub
      git show HEAD:secrets/key
    `.map(bash),
  ])('denies %j', (call) => {
    expect(permissions.check(call)).toMatchObject({ action: 'deny', rule: 'read(secrets/**)' });
  });

  test.each([
    ['git log -p', 'ask'],
    ['git grep x', 'ask'],
    ['git diff', 'ask'],
    ['git diff -- sub', 'allow'],
    ['git diff --stat', 'allow'],
    ['grep -r --exclude-dir=secrets x .', 'allow'],
    ["rg -g '!secrets' x", 'allow'],
    ['ls | rg x', 'allow'],
  ])('%s: %s', (command, action) => {
    expect(permissions.check(bash(command)).action).toBe(action);
  });
});

describe('defaults', () => {
  const { manager, top } = project(['.git/config']);

  test.each(['read_file', 'list_files', 'glob', 'grep'])('%s is allowed inside only', (tool) => {
    const action = (args) => manager().check({ tool, args }).action;
    expect([action({}), action({ path: 'sub' })]).toEqual(['allow', 'allow']);
    for (const path of ['..', '../project-2/x', '~/x', '/']) expect(action({ path })).toBe('ask');
  });

  test.each(['../*', '/etc/*', '{sub,..}/*', '*/../../*'])('the glob %s asks', (pattern) => {
    expect(manager().check({ tool: 'glob', args: { pattern } }).action).toBe('ask');
  });

  test.each(['write_file', 'edit_file', 'multi_edit_file', 'bash', 'web_search', 'task', 'other'])(
    '%s asks, whatever its arguments',
    (tool) => {
      for (const args of [{ path: 'a.txt' }, { path: 1 }, null, 'not JSON', []]) {
        expect(manager().check({ tool, args }).action).toBe('ask');
      }
    },
  );

  test.each([
    [write('.git/hooks/pre-commit'), 'default:git'],
    [write('sub/.git'), 'default:git'],
    [bash('echo x >> .git/config'), 'default:git'],
    [bash('rm -r .'), 'default:git'],
    [write('.longhaul.toml'), 'default:config'],
    [bash('cp sub/.longhaul.toml .'), 'default:config'],
  ])('%j asks under broad rules', (call, rule) => {
    const permissions = manager({ allow: ['bash', 'write_file', 'edit(**)'] });
    expect(permissions.check(call)).toMatchObject({ action: 'ask', rule });
    expect(permissions.check(write('.github/ci.yml')).action).toBe('allow');
  });

  test("the user's config asks even when the workspace holds it", () => {
    const before = process.env;
    process.env = { ...before, XDG_CONFIG_HOME: join(top, 'project/settings') };
    const permissions = manager({ allow: ['edit(**)'] });
    process.env = before;
    expect(permissions.check(write('settings/longhaul/config.toml')).rule).toBe('default:config');
  });

  test('a readable folder is a path, not a glob, and only for reading', () => {
    const folder = join(top, 'saved [1] *');
    const permissions = manager({ readable: [folder], allow: ['edit(**)'] });
    expect(permissions.check(read(join(folder, 'out.txt'))).action).toBe('allow');
    expect(permissions.check(bash(`tail '${folder}/out.txt'`)).action).toBe('allow');
    expect(permissions.check(read(join(top, 'saved 1 x/out.txt'))).action).toBe('ask');
    expect(permissions.check(write(join(folder, 'out.txt'))).action).toBe('ask');
  });
});

describe('globs', () => {
  const { manager } = project();

  test.each([
    ['package.json', 'sub/package.json', true],
    ['./package.json', 'sub/package.json', false],
    ['*.{pem,key}', 'a/b/c.key', true],
    ['sub/*.txt', 'sub/deep/b.txt', false],
    ['sub/**/*.txt', 'sub/b.txt', true],
    ['sub', 'sub/.hidden/x', true],
    ['sub/', 'subway/x', false],
    ['v[0-9]?', 'v1x', true],
    ['v[!0-9]', 'v1', false],
    ['a\\*', 'ab', false],
    ['../outside/**', '../outside/c.txt', true],
    ['~/notes/**', '~/notes/a', true],
  ])('edit(%s) and %s: %s', (glob, path, covered) => {
    const rules = [`edit(${glob})`];
    expect(manager({ allow: rules }).check(write(path)).action).toBe(covered ? 'allow' : 'ask');
    expect(manager({ deny: rules }).check(write(path)).action).toBe(covered ? 'deny' : 'ask');
  });

  test('a bare name is denied everywhere, and allowed only inside', () => {
    expect(manager({ deny: ['read(*.pem)'] }).check(read('../x.pem')).action).toBe('deny');
    expect(manager({ allow: ['read(*.pem)'] }).check(read('../x.pem')).action).toBe('ask');
  });
});

describe('a search beside a denied folder', () => {
  const { manager } = project(['secrets/key.ts']);
  const deny = ['read(secrets/**)'];

  test.each(lines`
    rg --count-matches x sub
    rg --stats x sub
    rg --stats -g '!secrets' x
    grep --line-regexp x a.txt
    ls | grep -U x
    rg --max-filesize 1M x
    grep -d recurse x
  `)('with an unlisted option is a question that only a person answers: %s', (command) => {
    const question = { action: 'ask', uncheckedDeny: deny[0], patterns: [] };
    expect(manager({ deny }).check(bash(command))).toMatchObject(question);
    const lenient = manager({ deny, allow: ['bash(*)', 'read(**)'] });
    expect(lenient.check(bash(command), () => true)).toMatchObject(question);
  });

  test.each([
    ['rg --stats x', 'deny'],
    ['grep -r --line-regexp x .', 'deny'],
    ['grep -U x secrets/key.ts', 'deny'],
    ["rg x -g '!**/secrets/**'", 'allow'],
    ["rg x -g '!**/secrets'", 'allow'],
    ["rg x -g '!secrets/'", 'allow'],
    ["rg x -g '!secrets/**'", 'allow'],
    ["rg x -g '*.ts' -g '!**/secrets/**'", 'allow'],
    ["rg x -g '!secrets/' -g '*.ts'", 'allow'],
    ["rg x -g '!**/secrets/**' -g '*.ts'", 'deny'],
    ["rg x -g '!secrets/**' -g '*.ts'", 'deny'],
    ["rg x -g '!secrets/' secrets", 'deny'],
    ["rg x -g '!sub/secrets/'", 'deny'],
    ["rg x -g '!secrets/**' ../project", 'deny'],
    ["cd sub && rg x -g '!secrets/**' ..", 'deny'],
  ])('%s: %s', (command, action) => {
    expect(manager({ deny }).check(bash(command)).action).toBe(action);
  });

  test.each(['!key.ts/', '!**/key.ts/**'])('the glob %s leaves out no file', (glob) => {
    const verdict = manager({ deny: ['read(key.ts)'] }).check(bash(`rg x -g '${glob}'`));
    expect(verdict.action).toBe('deny');
  });
});
