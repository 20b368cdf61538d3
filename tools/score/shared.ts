/** What the scorers share. Each is run as `npx tsx tools/score/NAME.ts DIR [--verbose]`, after a build. */
import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gunzipSync } from 'node:zlib';

/** A figure as it is printed, and whether it meets its target. */
export type Score = [text: string, met: boolean];

/** A message of a recorded run. */
export interface RecordedMessage {
  role: string;
  content: string | null;
  tool_call_id?: string;
  tool_calls?: { id: string; type: 'function'; function: { name: string; arguments: string } }[];
}

/** A line of runs.jsonl.gz. */
export interface RecordedRun {
  id: string;
  outcome: string;
  messages: RecordedMessage[];
}

const args = process.argv.slice(2);
const [folder, ...unexpected] = args.filter((arg) => !['--verbose', '--loop-slice'].includes(arg));

/** The compaction scorers' targets are for the default strategy, and `--loop-slice` misses them. */
export const strategy = args.includes('--loop-slice') ? 'loop-slice' : 'layered';

/** Prints a miss, under `--verbose`. */
export function verbose(...words: unknown[]): void {
  if (args.includes('--verbose')) console.log(...words);
}

/** The path of a file in the data folder. */
export function dataFile(file: string): string {
  if (!folder || folder.startsWith('-') || unexpected.length > 0) {
    refuse(`Usage: npx tsx ${relative('.', process.argv[1] ?? '')} DIR [--verbose]`);
  }
  const path = join(folder, file);
  if (!existsSync(path)) refuse(`${path} does not exist. DIR is the folder of recordings.`);
  return path;
}

/** The lines of a JSON Lines file in the data folder. */
export function rows<Row>(file: string): Row[] {
  const bytes = readFileSync(dataFile(file));
  const lines = String(file.endsWith('.gz') ? gunzipSync(bytes) : bytes)
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line) as Row);
}

export function percent(part: number, whole: number): number {
  return Math.round((1000 * part) / whole) / 10;
}

/** Prints the figures on one line, missed ones first. The exit code is 1 if any is missed. */
export function finish(scores: Score[]): void {
  const missed = scores.filter(([, met]) => !met).map(([text]) => `MISSED ${text}`);
  console.log([...missed, ...scores.filter(([, met]) => met).map(([text]) => text)].join('; '));
  process.exitCode = missed.length > 0 ? 1 : 0;
}

function refuse(reason: string): never {
  console.error(reason);
  process.exit(2);
}
