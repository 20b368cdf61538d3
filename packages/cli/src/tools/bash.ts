import * as z from 'zod';
import { messageOf } from '../base/errors.js';
import { formatDuration, plural } from '../base/format.js';
import { printable } from '../base/printable.js';
import {
  DEFAULT_COMMAND_SECONDS,
  formatBytes,
  MAX_COMMAND_SECONDS,
  MAX_LIVE_CHARACTERS,
  MAX_OUTPUT_BYTES,
} from '../workspace/limits.js';
import { Screen } from '../workspace/screen.js';
import { Shell } from '../workspace/shell.js';
import type { Workspace } from '../workspace/workspace.js';
import { defineTool, failure, plainText } from './define.js';
import { assertNotClipped } from './lost-text.js';
import { environmentNotes, EXPLAINED_CHARACTERS, labelOf, timeoutSeconds } from './process.js';
import type { Tool, ToolContext, ToolOutcome } from './tool.js';

/** Room for the line that says how a command ended. */
const ENDING_CHARACTERS = 120;
/** One shell cannot wait for another's job, and a kill by id misses the job's children. */
const HANDLES_JOBS = /(?:^|[\s;&|(])(?:kill|wait|jobs|fg)(?=$|[\s;&|)])/;

type Cut = 'timeout' | 'interrupt' | 'flood';

export function bashTool(workspace: Workspace): Tool {
  return defineTool({
    name: 'bash',
    description:
      'Run a shell command. Each call starts in the working folder, with no stdin. ' +
      'Set background for a server or a long job.',
    schema: z.object({
      command: z.string().min(1),
      timeout_seconds: timeoutSeconds.describe(`Default ${DEFAULT_COMMAND_SECONDS}`),
      background: z.boolean().optional(),
      cwd: plainText.optional(),
    }),
    unlisted: ['cwd'],
    access: 'execute',
    async run({ command, timeout_seconds: seconds, background, cwd: folder = '.' }, context) {
      assertNotClipped(command);
      const cwd = workspace.resolve(folder);
      if (background) return startInBackground(workspace, command, cwd, seconds);
      const timeoutMs = Math.min(seconds ?? DEFAULT_COMMAND_SECONDS, MAX_COMMAND_SECONDS) * 1000;
      const earlier = workspace.background.running;
      const outcome = await runShell(workspace, command, context, timeoutMs, cwd);

      const mayHaveMeant = HANDLES_JOBS.test(command) ? earlier : [];
      await Promise.all(mayHaveMeant.map(({ shell }) => shell.closesSoon()));
      const hints = mayHaveMeant
        .filter(({ shell, ending }) => !ending && !shell.isClosed)
        .map((it) => `${labelOf(it)} is running. Wait for it, or stop it, with the process tool.`);
      const left = workspace.background.running.find((it) => !earlier.includes(it));
      if (left) hints.push(`What it left running is process ${left.id}, for the process tool.`);
      if (/apply_?patch: (command )?not found/.test(outcome.output)) {
        hints.push('A patch must be a whole command, with no other before or after it.');
      }
      return { ...outcome, output: [outcome.output, ...hints.map((it) => `[${it}]`)].join('\n') };
    },
  });
}

async function startInBackground(
  workspace: Workspace,
  command: string,
  cwd: string,
  seconds: number | undefined,
): Promise<ToolOutcome> {
  const { id } = workspace.background.add(
    await Shell.start(workspace, command, { cwd, input: true }),
  );
  // Models give a server a short timeout in order to get their turn back, not to have it killed.
  const limit = seconds === undefined ? '' : ' The timeout does not apply to it.';
  return {
    output: `Started process ${id}. It lives until it ends, you stop it, or Longhaul exits.${limit}`,
    summary: `started process ${id}`,
  };
}

/** Never rejects. The same output and exit code always give the same outcome. */
export async function runShell(
  workspace: Workspace,
  command: string,
  { signal, onOutput }: ToolContext,
  timeoutMs = MAX_COMMAND_SECONDS * 1000,
  cwd = workspace.cwd,
): Promise<ToolOutcome> {
  const output = workspace.collectOutput(ENDING_CHARACTERS);
  const screen = new Screen(workspace.redact);
  let shown = 0;
  let tail = '';
  const onText = (text: string) => {
    tail = (tail + text).slice(-EXPLAINED_CHARACTERS);
    output.write(screen.write(text));
    if (shown > MAX_LIVE_CHARACTERS || !onOutput) return;
    shown += text.length;
    const live = workspace.redact(printable(text.replace(/\r+\n?/g, '\n')));
    onOutput(shown > MAX_LIVE_CHARACTERS ? '[Too much output to show as it comes.]\n' : live);
  };
  try {
    const ending = signal.aborted
      ? 'interrupt'
      : await follow(workspace, await Shell.start(workspace, command, { cwd }), {
          signal,
          timeoutMs,
          onText,
        });
    output.write(screen.flush());
    const notes = environmentNotes(workspace, tail).join('\n');
    if (notes) output.write(`${/[^\n]$/.test(tail) ? '\n' : ''}${notes}\n`);
    const text = output.finish().trimEnd();
    const lines = output.lines > 0 ? plural(output.lines, 'line') : 'no output';
    if (ending === 0) return { output: text || '(no output)', summary: lines };
    const [trouble, advice] = describe(ending, timeoutMs);
    const note = `[${trouble}${advice ? `. ${advice}` : ''}]`;
    return {
      output: text ? `${text}\n${note}` : note,
      summary: `${trouble}, ${lines}`,
      isError: true,
    };
  } catch (error) {
    return failure(messageOf(error));
  }
}

interface Following {
  signal: AbortSignal;
  timeoutMs: number;
  onText: Shell['onText'];
}

/** Waits for the exit code, or ends the command. What its `&` left becomes a background process. */
async function follow(
  { clock, background }: Workspace,
  shell: Shell,
  { signal, timeoutMs, onText }: Following,
): Promise<number | Cut> {
  let cut: (reason: Cut) => void = () => {};
  const wasCut = new Promise<Cut>((resolve) => (cut = resolve));
  const interrupt = () => cut('interrupt');
  const timer = clock.timer(timeoutMs, () => cut('timeout'));
  signal.addEventListener('abort', interrupt);
  if (signal.aborted) interrupt();
  shell.onText = (text) => (shell.bytes > MAX_OUTPUT_BYTES ? cut('flood') : onText(text));

  const ending = await Promise.race([shell.exited, wasCut]).finally(() => {
    timer.cancel();
    signal.removeEventListener('abort', interrupt);
  });
  if (typeof ending === 'string') await shell.process.stop();
  const isOver = await shell.closesSoon();
  shell.flush();
  // Later output is still read: unread, it would block a server, and a closed pipe would kill it.
  shell.onText = () => {};
  shell.process.unref();
  if (!isOver && shell.forks && typeof ending === 'number') background.add(shell);
  return ending;
}

function describe(ending: number | Cut, timeoutMs: number): [trouble: string, advice?: string] {
  if (ending === 'interrupt') return ['Interrupted'];
  if (ending === 'timeout') {
    return [
      `Timed out after ${formatDuration(timeoutMs)}`,
      'Allow it more time, or set background.',
    ];
  }
  if (ending !== 'flood') return [`Exit code ${ending}`];
  const size = formatBytes(MAX_OUTPUT_BYTES);
  return [`Stopped after printing ${size}`, 'Filter its output, or send it to a file.'];
}
