import * as z from 'zod';
import { messageOf } from '../base/errors.js';
import { formatDuration, plural } from '../base/format.js';
import {
  DEFAULT_COMMAND_SECONDS,
  formatBytes,
  MAX_COMMAND_SECONDS,
  MAX_LIVE_CHARACTERS,
  MAX_OUTPUT_BYTES,
} from '../workspace/limits.js';
import { runCommand, type Ending } from '../workspace/shell.js';
import type { Workspace } from '../workspace/workspace.js';
import { defineTool, failure } from './define.js';
import type { Tool, ToolContext, ToolOutcome } from './tool.js';

/** Room for the line that says how a command ended. */
const ENDING_CHARACTERS = 120;
/** How much of the output's end is searched for what a sandbox refused. */
const EXPLAINED_CHARACTERS = 32_000;

export function bashTool(workspace: Workspace): Tool {
  return defineTool({
    name: 'bash',
    description:
      'Run a shell command. Each call starts in the working folder, with no stdin. ' +
      'Start a server with `cmd > log 2>&1 &`; it lives until the run ends.',
    schema: z.object({
      command: z.string().min(1),
      timeout_seconds: z.coerce
        .number()
        .positive()
        .optional()
        .describe(`Default ${DEFAULT_COMMAND_SECONDS}, at most ${MAX_COMMAND_SECONDS}`),
    }),
    access: 'execute',
    run: ({ command, timeout_seconds: seconds = DEFAULT_COMMAND_SECONDS }, context) =>
      runShell(workspace, command, context, Math.min(seconds, MAX_COMMAND_SECONDS) * 1000),
  });
}

/** Never rejects. The same output and exit code always give the same outcome. */
export async function runShell(
  workspace: Workspace,
  command: string,
  { signal, onOutput }: ToolContext,
  timeoutMs = MAX_COMMAND_SECONDS * 1000,
): Promise<ToolOutcome> {
  const output = workspace.collectOutput(ENDING_CHARACTERS);
  let shown = 0;
  let tail = '';
  const onText = (text: string) => {
    output.write(text);
    tail = (tail + text).slice(-EXPLAINED_CHARACTERS);
    if (shown > MAX_LIVE_CHARACTERS) return;
    shown += text.length;
    onOutput?.(shown > MAX_LIVE_CHARACTERS ? '[Too much output to show as it comes.]\n' : text);
  };
  try {
    const ending = await runCommand(workspace, command, { signal, timeoutMs, onText });
    const notes = workspace.environment.notesOn(tail).map((note) => `[${note}]\n`);
    if (notes.length > 0) output.write(`${/[^\n]$/.test(tail) ? '\n' : ''}${notes.join('')}`);
    const text = output.finish().trimEnd();
    const lines = output.lines > 0 ? plural(output.lines, 'line') : 'no output';
    const trouble = describe(ending, timeoutMs);
    if (!trouble) return { output: text || '(no output)', summary: lines };
    const note = `[${trouble}${adviceOn(ending)}]`;
    return {
      output: text ? `${text}\n${note}` : note,
      summary: `${trouble}, ${lines}`,
      isError: true,
    };
  } catch (error) {
    return failure(messageOf(error));
  }
}

function describe(ending: Ending, timeoutMs: number): string | undefined {
  if ('exitCode' in ending) return ending.exitCode ? `Exit code ${ending.exitCode}` : undefined;
  return {
    interrupt: 'Interrupted',
    timeout: `Timed out after ${formatDuration(timeoutMs)}`,
    flood: `Stopped after printing ${formatBytes(MAX_OUTPUT_BYTES)}`,
  }[ending.cut];
}

function adviceOn(ending: Ending): string {
  if ('exitCode' in ending || ending.cut === 'interrupt') return '';
  return ending.cut === 'timeout'
    ? '. Allow it more time, or run it in the background.'
    : '. Filter its output, or send it to a file.';
}
