// Prints each figure beside its baseline from the same run. Each benchmark has a process of its own.
//   npm run bench [-- NAME...]
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Figure } from './figure.js';

const ALL = [
  'agent',
  'inspect',
  'sandbox',
  'checkpoints',
  'resume',
  'flat',
  'window',
  'protocols',
  'count',
  'prepare',
  'loopguard',
  'imports',
  'frame',
  'report',
];

const names = process.argv.slice(2);
const unknown = names.find((name) => !ALL.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${ALL.join(', ')}.`);
  process.exit(2);
}

if (names.length === 1) {
  const benchmark = (await import(`./${names[0]}.js`)) as { default: () => Promise<Figure[]> };
  for (const { measure, value, baseline, target, met } of await benchmark.default()) {
    console.log(`${met ? 'met   ' : 'MISSED'} ${measure}: ${value}`);
    console.log(`       baseline: ${baseline}; target: ${target}`);
    if (!met) process.exitCode = 1;
  }
} else {
  const self = [...process.execArgv, fileURLToPath(import.meta.url)];
  for (const name of names.length > 0 ? names : ALL) {
    const { status } = spawnSync(process.execPath, [...self, name], { stdio: 'inherit' });
    if (status !== 0) process.exitCode = 1;
  }
}
