import { randomUUID } from 'node:crypto';
import type { Session } from '../session/session.js';
import { runShell } from '../tools/bash.js';
import type { ToolContext, ToolOutcome } from '../tools/tool.js';
import type { Parts } from './parts.js';

/** A person's own command may be a whole test suite. */
const OWN_COMMAND_TIMEOUT_MS = 60 * 60_000;

export interface CallRef {
  step: number;
  callId: string;
  tool: string;
}

/** Runs and times a tool, with its live output going to the screen. */
export async function runTool(
  { session, now }: Parts,
  { step, callId }: CallRef,
  work: (context: ToolContext) => Promise<ToolOutcome>,
  signal: AbortSignal,
) {
  const onOutput = (text: string) => session.stream({ type: 'tool.output', step, callId, text });
  const startedAt = now();
  session.enter('executing');
  const outcome = await work({ signal, onOutput });
  return { outcome, durationMs: now() - startedAt };
}

export function recordResult(
  session: Session,
  ref: CallRef,
  { output, summary, isError, diff }: ToolOutcome,
  durationMs: number,
  reason: 'error' | 'skipped' | 'interrupted' | undefined = isError ? 'error' : undefined,
): void {
  const result = { ...ref, summary, output, durationMs };
  if (reason) session.record({ type: 'tool.failed', ...result, reason });
  else session.record({ type: 'tool.completed', ...result, diff });
}

/** Runs a command that the user gave, so no guard judges it. It is shown as a `bash` call. */
export async function runOwnCommand(
  parts: Parts,
  purpose: 'until' | 'shell',
  command: string,
  signal: AbortSignal,
): Promise<ToolOutcome> {
  const { session, workspace } = parts;
  const callId = `${purpose}-${randomUUID().slice(0, 8)}`;
  const ref = { step: session.state.step, callId, tool: 'bash' };
  session.record({ type: 'tool.started', ...ref, args: { command } });
  const work = (context: ToolContext) =>
    runShell(workspace, command, context, OWN_COMMAND_TIMEOUT_MS);
  const { outcome, durationMs } = await runTool(parts, ref, work, signal);
  recordResult(session, ref, outcome, durationMs, signal.aborted ? 'interrupted' : undefined);
  return outcome;
}
