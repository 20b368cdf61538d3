import { expect, test } from '@jest/globals';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readConfigFile } from '../../src/config/file.js';
import { isTrusted } from '../../src/config/trust.js';
import { bash, call, project, promptOf } from '../support/project.js';

// Files as released versions wrote them. They are never edited, and must always open.

const stored = (name) => fileURLToPath(new URL(`stored/${name}`, import.meta.url));
const log = readFileSync(stored('version-1.jsonl'), 'utf8');
const { id } = JSON.parse(log.split('\n')[0]);

test('a version 1 log resumes whole: history, summary, goal and counters', async () => {
  const p = await project({
    contextWindow: 8000,
    script: [call('recall', { query: 'door code' }), 'Done.', bash('touch counted'), 'Now done.'],
  });
  cpSync(stored('version-1.jsonl'), p.logFile(id));

  const exported = JSON.parse((await p.longhaul('sessions', 'export', id)).stdout);
  expect(exported).toHaveLength(23);
  expect(exported[2]).toMatchObject({ reasoning_content: 'The notes come first.' });

  const { code, events } = await p.run('--session', id, '--cwd', p.cwd);
  const [first, second] = p.server.requests;
  expect([code, p.server.refused, events('notice.raised')]).toEqual([0, [], []]);
  expect(promptOf(first)).toMatch(/Count the crates in the café\.[^]*42 crates$/);
  expect(promptOf(first)).toContain('missing.txt does not exist.');
  expect(first.messages.filter(({ role }) => role === 'tool')).toHaveLength(3);
  expect(second.messages.at(-1).content).toContain('zebra-4711');
  expect(events('message.added')[0].text).toContain('test -f counted');
  expect(events('counters.updated').at(-1)).toMatchObject({ session: 2, steps: 14, loops: 1 });
  expect(readFileSync(p.logFile(id), 'utf8').startsWith(log)).toBe(true);
});

test('a message that version 1 left in an inbox is delivered', async () => {
  const p = await project({ contextWindow: 8000, script: ['Done.'] });
  cpSync(stored('version-1-state'), join(p.home, '.local/state/longhaul'), { recursive: true });
  cpSync(stored('version-1.jsonl'), p.logFile(id));
  const { code, events } = await p.run('--session', id, '--cwd', p.cwd, '--until', '');
  expect([code, events('message.added')]).toMatchObject([0, [{ text: 'Count the barrels too.' }]]);
});

test('a config that version 1 trusted is still trusted', async () => {
  const p = await project();
  writeFileSync(p.path('config'), '\ufeff# Café\r\n[permissions]\r\nallow = ["bash(make *)"]\r\n');
  const file = readConfigFile(p.path('config'));
  const at = (path) => isTrusted(stored('version-1-state'), { ...file, path });
  expect([at('/srv/shop/.longhaul.toml'), at('/srv/other/.longhaul.toml')]).toEqual([true, false]);
});

test('inspect --json still says all that version 1 said', async () => {
  const { stdout } = await (
    await project()
  ).longhaul('inspect', stored('version-1.jsonl'), '--json');
  expect(JSON.parse(stdout)).toMatchObject(
    JSON.parse(readFileSync(stored('version-1-inspect.json'), 'utf8')),
  );
});
