import { spawnSync } from 'node:child_process';
import { median } from '../command.js';
import type { Figure } from './figure.js';

const ENTRIES = ['compaction', 'compaction/anthropic', 'compaction/responses', 'loopguard'];
const ROUNDS = 31;

function timeOf(args: string[]): number {
  const began = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, {
    cwd: import.meta.dirname,
    env: {},
  });
  if (status !== 0) throw new Error(`node ${args.join(' ')}: ${String(stderr)}`);
  return performance.now() - began;
}

/** Whole processes that only import a library, in turns with a Node that does nothing. */
export default async function imports(): Promise<Figure[]> {
  const programs = ENTRIES.map((entry) => [
    '--input-type=module',
    '-e',
    `import '@longhaul/${entry}'`,
  ]);
  const rounds = Array.from({ length: ROUNDS }, () => [['-e', '0'], ...programs].map(timeOf));
  const medianAt = (place: number) => median(rounds.map((round) => round[place] ?? NaN));
  const node = medianAt(0);
  return ENTRIES.map((entry, index) => {
    const ms = medianAt(index + 1);
    return {
      measure: `A process that imports @longhaul/${entry}`,
      value: `${ms.toFixed(0)} ms (${(ms / node).toFixed(2)}×)`,
      baseline: `node -e 0, ${node.toFixed(0)} ms`,
      target: 'at most 2×',
      met: ms <= 2 * node,
    };
  });
}
