import { expect, test } from '@jest/globals';
import { linkSync, mkdirSync } from 'node:fs';
import { bash, project, promptOf } from '../support/project.js';

test('among 101,000 files, a deny rule holds against --yes, and a new file is progress', async () => {
  const turns = [1, 2, 3, 4, 5].flatMap((n) => [bash(`touch z${n}`), `Made ${n}.`]);
  const p = await project({
    files: { 'zz/k.private': 'made-up-secret' },
    config: '[permissions]\ndeny = ["read(*.private)"]',
    script: [bash('grep -r made-up .'), ...turns],
  });
  for (let folder = 0; folder < 101; folder++) {
    mkdirSync(p.path(`${folder}`));
    p.write(`${folder}/0`);
    // Links are several times as quick to make as files.
    for (let n = 1; n < 1000; n++) linkSync(p.path(`${folder}/0`), p.path(`${folder}/${n}`));
  }

  const run = await p.run('Work', '--until', 'test -e z5');
  const [{ reason, report }] = run.events('run.completed');
  expect([reason, report.filesChanged]).toEqual(['done', ['z1', 'z2', 'z3', 'z4', 'z5']]);
  expect(promptOf(p.server.requests[1])).not.toContain('made-up-secret');
}, 180_000);
