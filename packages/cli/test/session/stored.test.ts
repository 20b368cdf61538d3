import { expect, test } from '@jest/globals';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { bash, call, project, promptOf } from '../support/project.js';

// Logs as released versions wrote them. They are never edited, and must always resume.

test('a version 1 log resumes whole: history, summary, goal and counters', async () => {
  const log = readFileSync(new URL('stored/version-1.jsonl', import.meta.url), 'utf8');
  const { id } = JSON.parse(log.split('\n')[0]);
  const p = await project({
    contextWindow: 8000,
    script: [call('recall', { query: 'door code' }), 'Done.', bash('touch counted'), 'Now done.'],
  });
  mkdirSync(dirname(p.logFile(id)), { recursive: true });
  writeFileSync(p.logFile(id), log);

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
