import { describe, expect, test } from '@jest/globals';
import { bash, project, read, write } from './project.js';

const { manager, workspace } = project(['pkg/package.json', '.env']);
const call = (tool: string, args = {}) => ({ tool, args });

describe('rules', () => {
  test('deny beats ask beats allow, and the verdict names its rule', () => {
    const rules = { allow: ['bash(git push origin)'], ask: ['bash(git push *)'], deny: ['bash'] };
    const check = (options) => manager(options).check(bash('git push origin'));
    expect(check(rules)).toMatchObject({ action: 'deny', rule: 'bash', patterns: [] });
    expect(check({ ...rules, deny: [] })).toMatchObject({ action: 'ask', rule: rules.ask[0] });
    expect(check({ allow: rules.allow })).toMatchObject({ action: 'allow', rule: rules.allow[0] });
  });

  test("a tool's name may end in *", () => {
    const permissions = manager({ allow: ['mcp__docs__*'], deny: ['mcp__docs__drop'] });
    const tools = ['mcp__docs__search', 'mcp__docs__drop', 'mcp__docs2__search'];
    expect(tools.map((tool) => permissions.check(call(tool)).action)).toEqual([
      'allow',
      'deny',
      'ask',
    ]);
  });

  test.each([
    ['bash(ls', 'end it with ")"'],
    ['bash()', 'bash(*)'],
    ['Bash(ls *)', 'write bash(ls *)'],
    ['write_file(src/**)', 'write edit(src/**)'],
    ['task(x)', 'only bash, read and edit'],
    ['npm test', 'write bash(npm test)'],
    ['.env', 'read(.env)'],
    ['mcp__*__search', 'can only come last'],
    ['bash(curl * | sh)', 'a rule for each'],
    ['bash(echo * > x)', 'edit(glob)'],
    ['bash(echo "x)', 'close the quote'],
    ['read(!src)', 'cannot be negated'],
    ['read(*.{a,b)', 'close the bracket'],
    ['', "a tool's name"],
    [7, "a tool's name"],
  ])('%j is refused with the fix', (rule, fix) => {
    const make = () => manager({ deny: [rule] });
    expect(make).toThrow(`Invalid permission rule ${JSON.stringify(rule)}`);
    expect(make).toThrow(fix);
  });

  test('other bad options are refused', () => {
    expect(() => manager({ deny: 'bash' })).toThrow('"deny" must be a list');
    expect(() => manager({ tools: { x: { default: 'no' } } })).toThrow('tools.x.default');
    expect(() => manager({ tools: { x: 'deny' } })).toThrow('tools.x.default');
    expect(() => manager({ rememberMs: NaN })).toThrow('rememberMs');
  });
});

describe('declared tools', () => {
  const tools = {
    recall: { default: 'allow' },
    view: { access: 'read' },
    save: { access: 'write', default: 'allow' },
    remove: { access: 'delete', default: 'allow' },
    run: { access: 'execute' },
    fetch: { access: 'network' },
    grep: { default: 'ask' },
    'db_*': { default: 'deny', access: 'read' },
    db_schema: { default: 'allow' },
  } as const;

  test.each([
    [call('recall'), 'allow'],
    [call('view', { file: 'a.txt' }), 'allow'],
    [call('view', { file: '.env' }), 'ask'],
    [call('save', { path: 'a.txt' }), 'allow'],
    [call('save', { path: '../a.txt' }), 'ask'],
    [call('save', { edits: [{ path: 'sub/b.txt' }] }), 'deny'],
    [call('remove', { path: 'sub' }), 'deny'],
    [call('run', { cmd: 'ls' }), 'allow'],
    [call('run', { cmd: 'git push' }), 'deny'],
    [call('undeclared', { command: 'git push' }), 'deny'],
    [call('fetch', { path: 'sub/b.txt' }), 'ask'],
    [call('grep'), 'ask'],
    [call('db_dump'), 'deny'],
    [call('db_dump', { path: '../x' }), 'deny'],
    [call('db_schema'), 'allow'],
  ])('%j: %s', (request, action) => {
    const permissions = manager({ tools, deny: ['bash(git push *)', 'edit(sub/b.txt)'] });
    expect(permissions.check(request).action).toBe(action);
  });
});

describe('remembered answers', () => {
  test('"always" covers the same command elsewhere, with other arguments, in a pipe', () => {
    const permissions = manager();
    permissions.remember(permissions.check(bash('npm test -- a')).patterns, 'allow');
    expect(permissions.check(bash('cd pkg && npm test -- b | tail')).action).toBe('allow');
    expect(permissions.check(bash('npm publish')).action).toBe('ask');
  });

  test.each([
    [bash('npm run build -- -w'), ['bash(npm run build *)']],
    [bash('python -m pytest -q'), ['bash(python -m pytest *)']],
    [bash('python -c "print(2*3)"'), ['bash(python -c "print(2\\*3)")']],
    [bash('npm -w pkg test -- a'), ['bash(npm -w pkg test *)']],
    [bash('npx -y tsx a.ts'), ['bash(npx -y tsx *)']],
    [bash('git -C sub add b.txt'), ['bash(git -C sub add *)']],
    [bash('git -C sub reset HEAD'), ['bash(git -C sub reset HEAD)']],
    [bash('git config user.name'), ['bash(git config user.name)']],
    [bash('node --test a.js'), ['bash(node --test *)']],
    [bash('jq -r .a a.txt'), ['bash(jq *)']],
    [bash('rm -r sub'), ['bash(rm -r sub)']],
    [bash('A=1 make all > log'), ['bash(A=1 make all *)', 'edit(**)']],
    [write('a.txt'), ['edit(**)']],
    [read('.env'), ['read(./.env)']],
    [call('web_search'), ['web_search']],
    [call('*'), []],
  ])('%j offers %j', (request, patterns) => {
    expect(manager().check(request).patterns).toEqual(patterns);
  });

  test.each([
    ['bash(git push *)', bash('git push')],
    ['edit(a.txt)', write('a.txt')],
    ['task', call('task')],
  ])('"always" never overrides deny %s', (rule, request) => {
    const permissions = manager({ deny: [rule] });
    permissions.remember([rule, ...manager().check(request).patterns], 'allow');
    expect(permissions.check(request).action).toBe('deny');
  });

  test('"always" settles an ask rule only for what was asked about', () => {
    const permissions = manager({ ask: ['edit(package.json)'] });
    permissions.remember(['edit(**)'], 'allow');
    const verdict = permissions.check(write('package.json'));
    expect(verdict.action).toBe('ask');
    permissions.remember(verdict.patterns, 'allow');
    expect(permissions.check(write('package.json')).action).toBe('allow');
    expect(permissions.check(write('pkg/package.json')).action).toBe('ask');
  });

  test('"deny always" beats an allow rule, until it is forgotten', () => {
    const permissions = manager({ allow: ['bash'] });
    permissions.remember(['bash(make *)', 'task'], 'deny');
    expect(permissions.check(bash('make')).action).toBe('deny');
    permissions.forget('bash(make *)');
    expect(permissions.check(bash('make')).action).toBe('allow');
    expect(permissions.remembered()).toMatchObject([{ pattern: 'task', action: 'deny' }]);
    permissions.forget();
    expect(permissions.remembered()).toEqual([]);
  });

  test('an answer expires after an hour, also across a restart', () => {
    let time = 0;
    const first = manager({ now: () => time });
    first.remember(['task'], 'allow');
    time = 3_599_999;
    const second = manager({ now: () => time, state: JSON.parse(JSON.stringify(first)) });
    expect(second.check(call('task')).action).toBe('allow');
    time++;
    expect(second.check(call('task')).action).toBe('ask');
    expect(second.remembered()).toEqual([]);
  });

  test('an answer for good survives JSON', () => {
    const first = manager({ rememberMs: Infinity });
    first.remember(['task'], 'allow');
    const second = manager({ now: () => 1e15, state: JSON.parse(JSON.stringify(first)) });
    expect(second.check(call('task')).action).toBe('allow');
  });

  test.each([
    [null, 'not an object'],
    [{ version: 2, remembered: [] }, 'no version'],
    [{ version: 1, remembered: [{ pattern: 'x' }] }, 'remembered.0.action'],
    [{ version: 1, remembered: [{ pattern: 'x(', action: 'deny', expiresAt: null }] }, 'Invalid'],
  ])('the state %j is refused, and nothing is lost', (state, cause) => {
    const permissions = manager();
    permissions.remember(['task'], 'deny');
    expect(() => permissions.restore(state)).toThrow(cause);
    expect(permissions.remembered()).toHaveLength(1);
  });
});

describe('arguments in other shapes do not slip past the rules', () => {
  const allow = ['bash', 'shell', 'write_file', 'apply_patch'];
  const deny = ['bash(git push *)', 'edit(sub/**)', 'read(a.txt)'];

  test.each([
    ['bash', 'git push', 'deny'],
    ['shell', ['git', 'push'], 'deny'],
    ['shell', { commands: ['ls', 'git push'] }, 'deny'],
    ['bash', { input: 'git push' }, 'deny'],
    ['bash', { line: 'git push' }, 'ask'],
    ['bash', '{"command": "git push"', 'ask'],
    ['bash', { command: [Object.create(null)] }, 'ask'],
    ['read_file', 'a.txt', 'deny'],
    ['read_file', 'sub/b.txt', 'allow'],
    ['read_file', { uri: 'a.txt' }, 'ask'],
    ['write_file', { name: 'sub/b.txt' }, 'ask'],
    ['grep', { pattern: 'x' }, 'allow'],
    ['apply_patch', { input: '*** Begin Patch\n*** Update File: sub/b.txt\n' }, 'deny'],
    ['apply_patch', '*** Update File: c.txt\n*** Move to: sub/c.txt\n', 'deny'],
    ['apply_patch', { patch: '--- a/sub/b.txt\n+++ /dev/null\n' }, 'deny'],
    ['apply_patch', { patch: '--- /dev/null\n+++ b/c.txt\n' }, 'allow'],
    ['apply_patch', { input: '*** Add File: ../outside/d.txt\n' }, 'ask'],
  ])('%s %j', (tool, args, action) => {
    expect(manager({ allow, deny }).check({ tool, args }).action).toBe(action);
  });
});

describe('for a sandbox', () => {
  test('each question of a call is granted or not by its own rule, and no denial is', () => {
    const permissions = manager({ ask: ['bash(git push *)'], deny: ['bash(rm *)'] });
    const check = (command) => permissions.check(bash(command), (rule) => /^default:/.test(rule));
    expect(check('make && cat $FILE').action).toBe('allow');
    expect(check('make && git push')).toMatchObject({ action: 'ask', rule: 'bash(git push *)' });
    expect(permissions.check(bash('rm a.txt'), () => true).action).toBe('deny');
  });

  test('the denied paths can be looked for', () => {
    const deny = ['read(*.pem)', 'edit({sub,pkg}/*.txt)', 'bash(rm *)'];
    const { folders, by } = manager({ deny, ask: ['read(a.txt)'] }).deniedPaths();
    expect(folders).toEqual([`${workspace}/sub`, `${workspace}/pkg`, workspace]);
    expect(by('read', `${workspace}/sub/key.pem`)).toBe('read(*.pem)');
    expect(by('edit', `${workspace}/sub/b.txt`)).toBe('edit({sub,pkg}/*.txt)');
    expect([by('read', `${workspace}/sub/b.txt`), by('read', `${workspace}/a.txt`)]).toEqual([
      undefined,
      undefined,
    ]);
  });
});

describe("a tool's name that is spelt otherwise", () => {
  test.each([
    ['Bash', 'bash'],
    ['mcp__my.docs__get.page', 'mcp__my_docs__get_page'],
    ['mcp__My.Docs__*', 'mcp__my_docs__search'],
  ])('in the deny rule %s still catches %s', (rule, tool) => {
    const permissions = manager({ deny: [rule] });
    expect(permissions.check(call(tool, { command: 'ls' }))).toMatchObject({
      action: 'deny',
      rule,
    });
    expect(permissions.unmatchedRules([tool])).toEqual([]);
  });

  test('allows nothing, and is listed with the other rules that match no tool', () => {
    const permissions = manager({ allow: ['Bash', 'bash(ls *)'], deny: ['Write', 'grep'] });
    expect(permissions.check(bash('make')).action).toBe('ask');
    expect(permissions.unmatchedRules(['bash', 'write_file', 'grep'])).toEqual(['Bash', 'Write']);
  });
});

test.each([
  ['cat $FILE', 'read(*.private)', true],
  ['find . | xargs cat', 'read(*.private)', true],
  ['make && rm $FILE', 'edit(pkg/**)', true],
  ['git diff', 'read(pkg/**)', true],
  ['git $VERB', 'bash(git push *)', true],
  ['cat a.txt | sh', 'bash(git push *)', true],
  ['cat $FILE', 'bash(git push *)', false],
  ['cat $FILE', 'edit(pkg/**)', false],
  ['make', 'read(*.private)', false],
])('the question about `%s` says whether it may break %s: %s', (command, rule, mayBreak) => {
  const { action, uncheckedDeny } = manager({ deny: [rule] }).check(bash(command));
  expect([action, uncheckedDeny]).toEqual(['ask', mayBreak ? rule : undefined]);
});
