import { createContext, runInContext } from 'node:vm';
import * as z from 'zod';
import { sleep } from '../base/clock.js';
import { formatDuration, plural, shellWord } from '../base/format.js';
import { oneLine } from '../base/printable.js';
import type { BackgroundProcess } from '../workspace/background.js';
import { DEFAULT_COMMAND_SECONDS, MAX_COMMAND_SECONDS } from '../workspace/limits.js';
import { characterStart } from '../workspace/line-buffer.js';
import type { Workspace } from '../workspace/workspace.js';
import { count, defineTool } from './define.js';
import type { Tool, ToolOutcome } from './tool.js';

/** How long an answer to some input is awaited, unless the call says. */
const ANSWER_SECONDS = 1;
const MAX_MATCH_MS = 500;
/** Room for the notes around the output. */
const NOTE_CHARACTERS = 400;
/** How much of an output's end is searched for what a sandbox refused. */
export const EXPLAINED_CHARACTERS = 32_000;
const END_OF_INPUT = '\x04';
const INTERRUPT = '\x03';
const IS_SHELL = /^\s*(?:exec\s+)?(?:\S*\/)?(?:ba|da|z|k)?sh(?:\s+-\S+)*\s*$/;

export const timeoutSeconds = z.number().positive().optional();

const schema = z.object({
  id: count,
  action: z.enum(['output', 'wait', 'input', 'stop']),
  pattern: z.string().optional(),
  timeout_seconds: timeoutSeconds,
  text: z.string().optional(),
});
type Args = z.infer<typeof schema>;

export const labelOf = ({ id, shell }: { id: number; shell: { command: string } }) =>
  `Process ${id} (${oneLine(shell.command, 60)})`;

export function endingOf({ exitCode }: { exitCode?: number }): string {
  return exitCode === undefined ? 'has ended' : `has ended with exit code ${exitCode}`;
}

/** What the model should know beside a command's output, such as what the sandbox refused. */
export function environmentNotes({ environment }: Workspace, output: string): string[] {
  return environment.notesOn(output.slice(-EXPLAINED_CHARACTERS)).map((note) => `[${note}]`);
}

export function processTool(workspace: Workspace): Tool {
  return {
    ...defineTool({
      name: 'process',
      description:
        'For a background process: read new output, wait for its end or a regex pattern, ' +
        'input a line of text, or stop it.',
      schema,
      access: 'none',
      run: (args, { signal }) => act(workspace, args, signal),
    }),
    waits(args) {
      const { action, id = 0, pattern } = schema.safeParse(args).data ?? {};
      const job = workspace.background.get(id);
      return (action === 'wait' || Boolean(pattern)) && job !== undefined && !job.ending;
    },
    // Typing at a program can do as much as starting it with that input would have.
    runs(args) {
      const { action, id = 0, text = '' } = schema.safeParse(args).data ?? {};
      const command = action === 'input' && workspace.background.get(id)?.shell.command;
      if (!command) return undefined;
      return IS_SHELL.test(command) ? text : `echo ${shellWord(text)} | {\n${command}\n}`;
    },
  };
}

async function act(workspace: Workspace, args: Args, signal: AbortSignal): Promise<ToolOutcome> {
  const { action, text, pattern, timeout_seconds: seconds } = args;
  const job = find(workspace, args.id);
  if ((action === 'input') !== (text !== undefined) && (action === 'input' || text)) {
    throw new Error('text goes with the action "input", which needs it.');
  }
  if (pattern && (action === 'output' || action === 'stop')) {
    throw new Error('pattern goes with the action "wait" or "input".');
  }
  if (action === 'stop') {
    const wasRunning = !job.ending;
    await job.stop();
    return report(workspace, job, wasRunning ? 'was stopped, with its children' : undefined);
  }
  if (action === 'output') return report(workspace, job);

  if (text !== undefined && action === 'input') send(job, text);
  const usual = action === 'wait' || pattern ? DEFAULT_COMMAND_SECONDS : ANSWER_SECONDS;
  const ms = Math.min(seconds ?? usual, MAX_COMMAND_SECONDS) * 1000;
  const hasMatched = await wait(workspace, job, pattern ? matcher(pattern) : undefined, ms, signal);
  if (signal.aborted) throw new Error('Interrupted.');
  if (job.ending || (action === 'input' && !pattern)) return report(workspace, job);
  if (hasMatched) return report(workspace, job, 'printed the pattern, and is running');
  const miss = pattern ? ', with no match in its new output' : '';
  return report(workspace, job, `is still running (waited ${formatDuration(ms)}${miss})`);
}

function find({ background }: Workspace, id: number): BackgroundProcess {
  const found = background.get(id);
  if (found) return found;
  const isOld = id > 0 && id <= background.lastId;
  const cause = isOld
    ? `Process ${id} ended when Longhaul last exited`
    : `There is no process ${id}`;
  throw new Error(`${cause}. Running: ${background.running.map(labelOf).join(', ') || 'none'}.`);
}

function send(job: BackgroundProcess, text: string): void {
  const { stdin } = job.shell.process;
  if (job.ending)
    throw new Error(`Process ${job.id} ${endingOf(job.ending)}, so nothing was sent.`);
  if (!stdin) throw new Error(`Process ${job.id} has no input. Start it with background, not &.`);
  if (stdin.writableEnded) throw new Error(`The input of process ${job.id} is closed.`);
  if (text === INTERRUPT) throw new Error('It has no terminal for Ctrl-C. Use the action "stop".');
  if (text.endsWith(END_OF_INPUT)) stdin.end(text.slice(0, -1));
  else stdin.write(text.endsWith('\n') ? text : `${text}\n`);
}

/** Resolves to whether the unread output matched, once it does, the process ends or time is up. */
async function wait(
  { clock }: Workspace,
  job: BackgroundProcess,
  matches: ((text: string) => boolean) | undefined,
  ms: number,
  signal: AbortSignal,
): Promise<boolean> {
  if (matches?.(job.unread)) return true;
  const over = new AbortController();
  const matched = new Promise<boolean>((resolve, reject) => {
    job.onOutput = (text) => {
      try {
        if (matches?.(text)) resolve(true);
      } catch (error) {
        reject(error as Error);
      }
    };
  });
  try {
    const timeUp = sleep(clock, ms, AbortSignal.any([signal, over.signal]));
    return (await Promise.race([matched, job.ended, timeUp])) === true;
  } finally {
    over.abort();
    job.onOutput = undefined;
  }
}

/** A pattern matches as it is written, or as a regular expression. One that backtracks is cut off. */
function matcher(pattern: string): (text: string) => boolean {
  const source = pattern.replace(/^\(\?i\)/, '');
  const context = createContext({ source, flags: source === pattern ? 'm' : 'mi', text: '' });
  const test = 'try { new RegExp(source, flags).test(text) } catch { false }';
  return (text) => {
    if (text.includes(pattern)) return true;
    try {
      return (
        runInContext(test, Object.assign(context, { text }), { timeout: MAX_MATCH_MS }) === true
      );
    } catch {
      throw new Error('The pattern takes too long to match. Use a simpler one.');
    }
  };
}

/** The new output, of which the end matters most, and then how the process stands. */
function report(workspace: Workspace, job: BackgroundProcess, state?: string): ToolOutcome {
  const { text, dropped } = job.read();
  const notes = environmentNotes(workspace, text);
  const reserved = NOTE_CHARACTERS + job.log.length + notes.join('\n').length;
  const room = Math.max(1, workspace.outputLimit() - reserved);
  const excess = text.length - room;
  const lineEnd = text.indexOf('\n', excess);
  const isNear = lineEnd >= 0 && lineEnd < excess + room / 2;
  const start = excess <= 0 ? 0 : isNear ? lineEnd + 1 : characterStart(text, excess);
  const skipped = plural(dropped + start, 'earlier character');
  const summary = state ?? (job.ending ? endingOf(job.ending) : 'is running');
  job.isReported = job.ending !== undefined;
  const lines = [
    start > 0 && `[${skipped} left out. Its log is in ${job.log}]`,
    text.slice(start).trimEnd() || '(no new output)',
    ...notes,
    `[Process ${job.id} ${summary}.]`,
  ];
  const isError = Boolean(job.ending?.exitCode) && state === undefined;
  return {
    output: lines.filter(Boolean).join('\n'),
    summary: `process ${job.id} ${summary}`,
    ...(isError && { isError }),
  };
}
