import { expect, test } from '@jest/globals';
import { countRequest } from '@longhaul/compaction';
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readFrontMatter } from '../../src/base/front-matter.js';
import { inSandbox } from '../sandbox/available.js';
import { project } from '../support/in-process.js';
import { bash, call } from '../support/project.js';

const systemOf = (p, index = -1) => p.server.requests.at(index).messages[0].content;
const toolsOf = (p) => p.server.requests.at(-1).tools.map((tool) => tool.function.name);
const skill = (description, more = '') => `---\ndescription: ${description}\n${more}---\nThe body.`;

function inHome(p, name, content) {
  mkdirSync(dirname(join(p.home, name)), { recursive: true });
  writeFileSync(join(p.home, name), content);
  return join(p.home, name);
}

async function repository(settings) {
  const p = await project(settings);
  const git = (...args) => execFileSync('git', args, { cwd: p.cwd, env: p.env });
  git('init', '-qb', 'topic');
  git('add', '.');
  git('-c', 'user.name=a', '-c', 'user.email=a@example.com', 'commit', '-qm.', '--allow-empty');
  return { ...p, git };
}

inSandbox('with every built-in tool', () => {
  test('the system prompt and tools stay under 1,500 tokens, and never change', async () => {
    const p = await repository({ script: [bash('echo x > AGENTS.md'), 'Done.'] });
    for (let i = 0; i < 9; i++) p.write(`changed-file-${i}.ts`);
    const { agent } = await p.open({ swarm: true, auto: true, attended: true });
    await agent.run('go');

    const fixed = p.server.requests.map(({ messages, tools }) => ({
      messages: [messages[0]],
      tools,
    }));
    expect(toolsOf(p)).toEqual(
      expect.arrayContaining(['apply_patch', 'bash_outside', 'broadcast', 'update_plan']),
    );
    expect(fixed[1]).toEqual(fixed[0]);
    expect(countRequest({ model: 'gpt-4o', ...fixed[0] })).toBeLessThan(1500);
    expect(p.server.requests[0].promptTokens).toBeLessThan(1500);
    // Some servers put the definitions into the prompt as the JSON that they came in.
    const asJson = [{ role: 'system', content: JSON.stringify(fixed[0]) }];
    expect(countRequest({ model: 'gpt-4o', messages: asJson })).toBeLessThan(1500);
  });
});

test.each([
  ['openai/gpt-4o', true],
  ['qwen3-coder', false],
])('apply_patch is offered to %s: %s', async (model, isOffered) => {
  const input = '*** Begin Patch\n*** Add File: a\n+text\n*** End Patch';
  const p = await project({ script: [call('apply_patch', { input }), 'Done.'] });
  await (await p.open({ model, contextWindow: 32_000 })).agent.run('go');
  expect([toolsOf(p).includes('apply_patch'), p.read('a')]).toEqual([isOffered, 'text\n']);
});

test("the date and git's state hold across a resume, until the next day", async () => {
  const p = await repository({ files: { a: '' }, script: () => 'Done.' });
  await p.run('go');
  const date = () => new Date(p.clock.now()).toLocaleDateString('sv');
  expect(systemOf(p)).toContain(`Date: ${date()}. Git at the start: on topic, clean.`);

  p.write('a', 'changed');
  p.write('new');
  await p.run('--continue', 'more');
  expect(systemOf(p)).toBe(systemOf(p, 0));

  p.clock.advance(24 * 3600_000);
  await p.run('--continue', 'more');
  expect(systemOf(p)).toContain(
    `${date()}. Git at the start: on topic, 2 uncommitted changes (M a, ?? new).`,
  );
});

test.each(['x', 'x=y'])("finding git's state does not run the filter %s", async (name) => {
  const files = { '.gitattributes': `a filter=${name}`, a: 'one' };
  const p = await repository({ files, script: ['Done.'] });
  p.git('config', `filter.${name}.clean`, 'touch ran; cat');
  p.write('a', 'two');
  await p.run('go');
  expect([systemOf(p), p.has('ran')]).toEqual([expect.stringMatching(/on topic/), false]);
});

test('reads AGENTS.md from the repository root down to the working folder', async () => {
  const p = await project({
    files: {
      'AGENTS.md': 'Rule outside',
      'repo/.git/HEAD': '',
      'repo/AGENTS.md': '\ufeffRule root\r\n',
      'repo/other/AGENTS.md': 'Rule beside',
      'repo/a/b/AGENTS.md': 'Rule here',
    },
    script: ['Done.'],
  });
  await p.run('go', '--cwd', 'repo/a/b');
  expect(p.server.requests[0].messages[0].content.match(/Rule \w+/g)).toEqual([
    'Rule root',
    'Rule here',
  ]);
});

test("the user's AGENTS.md comes first, and CLAUDE.md stands in for a missing one", async () => {
  const p = await project({
    files: {
      '.git/HEAD': '',
      'CLAUDE.md': 'Rule root',
      'a/AGENTS.md': 'Rule here',
      'a/CLAUDE.md': 'Rule unused',
    },
    script: ['Done.'],
  });
  inHome(p, '.config/longhaul/AGENTS.md', 'Rule mine');
  await p.run('go', '--cwd', 'a');
  expect(systemOf(p).match(/Rule \w+/g)).toEqual(['Rule mine', 'Rule root', 'Rule here']);
});

test('skills are named in the prompt, and their files are read unasked', async () => {
  let calls = [];
  const p = await project({
    files: {
      '.agents/skills/pdf/SKILL.md': `\ufeff${skill('Fill in: PDFs').replaceAll('\n', '\r\n')}`,
      '.claude/skills/a/SKILL.md': skill('Ship it', 'name: release\n'),
      '.claude/skills/manual/SKILL.md': skill('By hand', 'disable-model-invocation: true\n'),
      '.claude/skills/bare/SKILL.md': 'No front matter.',
      '.claude/skills/README.md': '',
    },
    script: (_, step) => (step === 0 ? { calls } : 'Done.'),
  });
  inHome(p, '.claude/skills/pdf/SKILL.md', skill('Overridden'));
  const mine = inHome(p, '.agents/skills/mine/SKILL.md', skill('My own'));
  const beside = inHome(p, '.agents/skills/mine/notes/more.md', 'More.');
  // A project's link must not open what lies beside its target.
  symlinkSync(dirname(inHome(p, 'else/SKILL.md', skill('Linked'))), p.path('.agents/skills/z'));
  const other = inHome(p, 'else/private', 'made-up-secret');
  calls = [mine, beside, other].map((path) => ({ name: 'read_file', args: { path } }));

  const { agent, events } = await p.open({ yes: false });
  await agent.run('go');
  expect(systemOf(p).match(/^- \w+ \(.*/gm)).toEqual([
    '- pdf (.agents/skills/pdf/SKILL.md): Fill in: PDFs',
    '- z (.agents/skills/z/SKILL.md): Linked',
    '- release (.claude/skills/a/SKILL.md): Ship it',
    `- mine (${mine}): My own`,
  ]);
  expect(p.server.requests[1].messages.slice(-3).map(({ content }) => content)).toEqual([
    expect.stringMatching(/The body/),
    '1\tMore.',
    expect.stringMatching(/needs permission/),
  ]);
  expect(events('notice.raised')).toMatchObject([
    { message: expect.stringMatching(/bare.*no description/) },
  ]);
});

test('hundreds of skills leave a small window room to work', async () => {
  const entries = Array.from({ length: 300 }, (_, i) => [
    `.agents/skills/s${i}/SKILL.md`,
    skill('word '.repeat(200)),
  ]);
  const p = await project({ files: Object.fromEntries(entries), script: ['Done.'] });
  const { agent, events } = await p.open({ contextWindow: 8000 });
  expect((await agent.run('go')).reason).toBe('done');
  expect(p.server.requests[0].promptTokens).toBeLessThan(2400);
  expect(events('notice.raised')[0].message).toMatch(/no room for the last \d+ skills/);
});

test.each([
  ['plain # a comment', 'plain'],
  ['Use for: C# and #tags', 'Use for: C# and #tags'],
  ['"say \\"hi\\" # now"', 'say "hi" # now'],
  ["'it''s'", "it's"],
  ['>-\n  folded\n\n  name: text', 'folded name: text'],
  ['\n  on the\n  next lines', 'on the next lines'],
])('front matter: %j', (written, text) => {
  const { fields, body } = readFrontMatter(skill(written, 'metadata:\n  description: no\n'));
  expect([fields.get('description'), body]).toEqual([text, 'The body.']);
});
