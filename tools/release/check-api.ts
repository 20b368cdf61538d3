// `npm run check:api`: fails unless each package's built types match its committed report.
// With --update it rewrites the reports, so that a change to the API shows in the commit.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { apiReport, exportsIn } from './api-report.js';
import { PACKAGES, ROOT } from './packages.js';

const { update } = parseArgs({ options: { update: { type: 'boolean' } } }).values;

for (const each of PACKAGES) {
  const path = join(each.folder, `${each.name}.api.md`);
  const committed = existsSync(path) ? readFileSync(path, 'utf8').replaceAll('\r\n', '\n') : '';
  const current = apiReport(each);
  const [before, now] = [exportsIn(committed), exportsIn(current)];

  if (current === committed) {
    console.log(`${relative(ROOT, path)}: as reported`);
    continue;
  }
  console.log(`${relative(ROOT, path)}: ${update ? 'updated' : 'the API differs'}`);
  for (const name of before) if (!now.includes(name)) console.log(`  REMOVED ${name}`);
  for (const name of now) if (committed && !before.includes(name)) console.log(`  added ${name}`);
  const lines = new Set(current.split('\n'));
  for (const line of committed.split('\n')) if (!lines.has(line)) console.log(`  - ${line}`);
  if (update) writeFileSync(path, current);
  else process.exitCode = 1;
}

if (process.exitCode) {
  console.error(
    '\nWhat is released must keep working. If the change is meant and breaks nobody, run\n' +
      '`npm run check:api -- --update` and review the difference.',
  );
}
