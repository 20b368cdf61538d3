import { once } from 'node:events';
import type { Flags } from './flags.js';
import { taskOf } from '../session/overview.js';
import { decodeSaved } from '../base/decode.js';
import { UsageError } from '../base/errors.js';
import { runHeadless } from '../frontends/headless/headless.js';
import { withShutdown } from '../frontends/shutdown.js';
import { agentOptions, userStore } from './targets.js';

const MAX_TASK_BYTES = 16 << 20;
const PIPE_WAIT_MS = 500;

export async function run(words: string[], flags: Flags): Promise<number> {
  const options = agentOptions(flags);
  const resumed = options.session === undefined ? undefined : userStore().find(options.session);
  const task = await readTask(words, resumed !== undefined);
  if (!task && !(resumed && taskOf(resumed))) {
    throw new UsageError('Give a task, such as: longhaul run "fix the failing test"');
  }
  return withShutdown((shutdown) =>
    runHeadless(options, { task, shutdown, json: flags.json, resumeFlags: flags }),
  );
}

/** The words, and standard input if they end in `-` or there are none. */
async function readTask(words: string[], optional: boolean): Promise<string> {
  if (words.at(-1) === '-') return `${words.slice(0, -1).join(' ')}\n\n${await readInput()}`.trim();
  if (words.length > 0 || process.stdin.isTTY) return words.join(' ').trim();
  // A resume needs no task, so it must not hang on a pipe that a supervisor left open.
  return optional && !(await inputArrives()) ? '' : (await readInput()).trim();
}

function inputArrives(): Promise<boolean> {
  return once(process.stdin, 'readable', { signal: AbortSignal.timeout(PIPE_WAIT_MS) }).then(
    () => !process.stdin.readableEnded,
    () => false,
  );
}

async function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_TASK_BYTES) throw new UsageError('The task on standard input is over 16 MB.');
    chunks.push(chunk);
  }
  return decodeSaved(Buffer.concat(chunks));
}
