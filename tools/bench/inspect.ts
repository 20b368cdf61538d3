import { scratchDir } from '@longhaul/testkit';
import { BIN } from '../command.js';
import type { Figure } from './figure.js';
import { costOf } from './process-cost.js';

const [SHORT, LONG] = [1450, 5800];

/** A step reads, edits or runs something, and its result is some 2,000 tokens that are new. */
function stepAt(i: number): object[] {
  const path = `src/part${i % 40}/module${i % 700}.ts`;
  const [name, args] = [
    ['read_file', { path }],
    ['edit_file', { path, old_string: `value${i}`, new_string: `total${i}` }],
    ['bash', { command: `npm test -- case${i}` }],
  ][i % 3] as [string, object];
  const lines = Array.from(
    { length: 125 },
    (_, n) => `export const value${i}_${n} = computeTotal${n}(orderLines, ${i + n});`,
  );
  const call = {
    id: `call${i}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(args) },
  };
  return [
    { role: 'assistant', content: `Next is ${path}.`, tool_calls: [call] },
    { role: 'tool', tool_call_id: call.id, content: lines.join('\n') },
  ];
}

async function secondsFor(steps: number): Promise<number> {
  const messages = [
    { role: 'user', content: 'Rename the values.' },
    ...Array.from({ length: steps }, (_, i) => stepAt(i)).flat(),
  ];
  const cwd = scratchDir({ 'run.json': JSON.stringify(messages) });
  return (await costOf([BIN, 'inspect', 'run.json'], { cwd })).cpuMs / 1000;
}

export default async function inspect(): Promise<Figure[]> {
  const [short, long] = [await secondsFor(SHORT), await secondsFor(LONG)];
  return [
    {
      measure: `CPU of \`longhaul inspect\` on ${LONG} large steps`,
      value: `${long.toFixed(1)} s (${(long / short).toFixed(1)}×)`,
      baseline: `a quarter as many: ${short.toFixed(1)} s`,
      target: 'at most 5×',
      met: long <= 5 * short,
    },
  ];
}
