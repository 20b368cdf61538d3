import type { ChatMessage } from '@longhaul/testkit';
import { spawn } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { BIN, scratchProject } from '../command.js';
import type { Figure } from './figure.js';
import { largeSteps } from './large-steps.js';
import { costOf } from './process-cost.js';

const STEPS = 600;
const LONG_LOG_MB = 300;
const SMALL_HEAP = '--max-old-space-size=256';

/** A run with outputs of a real size in a 128k window, at two lengths, and then a very long log. */
export default async function flat(): Promise<Figure[]> {
  const { model, paths, run } = await largeSteps();
  const short = await run(STEPS);
  const long = await run(10 * STEPS);
  const { project, id, log } = long;
  const logBytes = statSync(log).size;
  const textBytes = await textOf(spawn(process.execPath, [BIN, 'sessions', 'export', id], project));

  // The same session goes on until its log has the size.
  const size = () => statSync(log).size / 1e6;
  const longest = paths.slice(-60);
  for (let i = 0; size() < LONG_LOG_MB;) {
    for (const end = i + STEPS / 2; i < end; i++)
      model.calls.push(['read_file', { path: longest[i % 60] }]);
    await costOf(
      [SMALL_HEAP, BIN, 'run', '--continue', 'Go on.', '--max-steps', String(STEPS)],
      project,
    );
  }
  model.calls.push(['recall', { query: 'module exports' }]);
  const resumed = await costOf([SMALL_HEAP, BIN, 'run', '--continue', 'Look back.'], project);
  const exported = await costOf([SMALL_HEAP, BIN, 'sessions', 'export', id], project);

  const big = `${'const line = "of a large file";\n'.repeat(500_000)}const last = 1;\n`;
  model.calls.push([
    'edit_file',
    { path: 'big.js', edits: [{ old_text: 'last = 1', new_text: 'last = 2' }] },
  ]);
  const bigProject = scratchProject(`${model.origin}/v1`, { 'big.js': big });
  const edited = await costOf([SMALL_HEAP, BIN, 'run', 'Edit it.', '--yes'], bigProject);
  const isEdited = readFileSync(join(bigProject.cwd, 'big.js'), 'utf8').endsWith('last = 2;\n');
  await model.close();

  const compared = (measure: string, key: 'peakMegabytes' | 'stepMs', unit: string): Figure => ({
    measure: `${measure}, at ${10 * STEPS} steps`,
    value: `${long[key].toFixed(1)} ${unit} (${(long[key] / short[key]).toFixed(2)}×)`,
    baseline: `${STEPS} steps, ${short[key].toFixed(1)} ${unit}`,
    target: 'within 1.25×',
    met: long[key] <= 1.25 * short[key],
  });
  const inSmallHeap = (
    measure: string,
    { wallMs, peakMegabytes }: typeof resumed,
    met = true,
  ): Figure => ({
    measure,
    value: `${(wallMs / 1000).toFixed(1)} s, ${peakMegabytes.toFixed(0)} MB`,
    baseline: 'a heap of 256 MB',
    target: 'it works',
    met,
  });
  return [
    compared('Peak memory', 'peakMegabytes', 'MB'),
    compared('Own CPU a step', 'stepMs', 'ms'),
    {
      measure: 'The log',
      value: `${(logBytes / 1e6).toFixed(0)} MB (${(logBytes / textBytes).toFixed(2)}×)`,
      baseline: `the text of its messages, ${(textBytes / 1e6).toFixed(0)} MB`,
      target: 'within 1.3×',
      met: logBytes <= 1.3 * textBytes,
    },
    inSmallHeap(`Resuming a log of ${size().toFixed(0)} MB, and searching it`, resumed),
    inSmallHeap('Exporting it', exported),
    inSmallHeap('Editing a file of 16 MB', edited, isEdited),
  ];
}

/** The bytes of all contents and arguments in an export, which has a message a line. */
async function textOf({ stdout }: { stdout: NodeJS.ReadableStream }): Promise<number> {
  let bytes = 0;
  for await (const line of createInterface(stdout)) {
    if (!line.startsWith('{')) continue;
    const { content, tool_calls: calls = [] } = JSON.parse(line.replace(/,$/, '')) as ChatMessage;
    bytes += Buffer.byteLength([content, ...calls.map((call) => call.function.arguments)].join(''));
  }
  return bytes;
}
