import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import type { Flags } from './flags.js';
import { taskOf } from '../session/overview.js';
import { decodeSaved } from '../base/decode.js';
import { UsageError } from '../base/errors.js';
import { runHeadless } from '../frontends/headless/headless.js';
import { withShutdown } from '../frontends/shutdown.js';
import { agentOptions, userStore } from './targets.js';

const MAX_TASK_BYTES = 16 << 20;
const PIPE_WAIT_MS = 500;
/** What a parent program wrote is there by the time that Node has started. */
const SOCKET_WAIT_MS = 5;
const UNREAD = {
  level: 'warning',
  message: 'Standard input was not read. To add it to the task, end the command with -',
} as const;

export async function run(words: string[], flags: Flags): Promise<number> {
  const options = agentOptions(flags);
  const resumed = options.session === undefined ? undefined : userStore().find(options.session);
  const hasList = flags.tasks !== undefined;
  const task = hasList && words.length === 0 ? '' : await readTask(words, resumed !== undefined);
  if (!task && !hasList && !(resumed && taskOf(resumed))) {
    throw new UsageError('Give a task, such as: longhaul run "fix the failing test"');
  }
  const isUnread = (hasList || words.length > 0) && words.at(-1) !== '-' && (await mayHaveInput());
  const notices = isUnread ? [UNREAD] : [];
  return withShutdown((shutdown) =>
    runHeadless(options, { task, shutdown, json: flags.json, resumeFlags: flags, notices }),
  );
}

/** The words, and standard input if they end in `-` or there are none. */
async function readTask(words: string[], optional: boolean): Promise<string> {
  if (words.at(-1) === '-') return `${words.slice(0, -1).join(' ')}\n\n${await readInput()}`.trim();
  if (words.length > 0 || process.stdin.isTTY) return words.join(' ').trim();
  // A resume needs no task, so it must not hang on a pipe that a supervisor left open.
  return optional && !(await inputArrives()) ? '' : (await readInput()).trim();
}

/** A shell's pipe or file is not touched: a loop around this command may be reading it. */
async function mayHaveInput(): Promise<boolean> {
  const input = fstatSync(0);
  if (input.isSocket()) return inputArrives(SOCKET_WAIT_MS);
  return input.isFIFO() || (input.isFile() && input.size > 0);
}

function inputArrives(ms = PIPE_WAIT_MS): Promise<boolean> {
  return once(process.stdin, 'readable', { signal: AbortSignal.timeout(ms) }).then(
    () => process.stdin.readableLength > 0,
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
