import { randomUUID } from 'node:crypto';
import type { Session } from '../session/session.js';
import { runShell } from '../tools/bash.js';
import type { ToolOutcome } from '../tools/tool.js';
import type { Workspace } from '../workspace/workspace.js';
import { CallRecord } from './call-record.js';

/** A person's own command may be a whole test suite. */
const TIMEOUT_MS = 60 * 60_000;

/** The call's id begins with `purpose`, by which a reader of the log tells it from the model's. */
export type RunUserCommand = (
  purpose: 'until' | 'shell',
  command: string,
  signal: AbortSignal,
) => Promise<ToolOutcome>;

/** Runs commands that the user gave, so no guard judges them. Each is shown as a `bash` call. */
export function userCommands(session: Session, workspace: Workspace): RunUserCommand {
  return async (purpose, command, signal) => {
    const callId = `${purpose}-${randomUUID().slice(0, 8)}`;
    const record = new CallRecord(session, callId, 'bash').start({ command });
    const outcome = await record.run(
      (context) => runShell(workspace, command, context, TIMEOUT_MS),
      signal,
    );
    record.finish(outcome, signal.aborted ? 'interrupted' : undefined);
    return outcome;
  };
}
