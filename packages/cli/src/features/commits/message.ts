import { wordsOf } from '../../base/messages.js';
import { oneLine } from '../../base/printable.js';
import type { Session } from '../../session/session.js';

const SUBJECT_WIDTH = 72;

/** How the subject begins of a commit that holds work which was cut short. */
export const UNFINISHED = 'Unfinished: ';

export function commitMessage(session: Session, title: string, body = ''): string {
  const subject =
    oneLine(title.trim().split('\n')[0] ?? '', SUBJECT_WIDTH) || 'Keep the work so far';
  const parts = [subject, body.trim(), `From Longhaul session ${session.stored.id}.`];
  return `${parts.filter(Boolean).join('\n\n').replaceAll('\0', '')}\n`;
}

export function latestRequest({ state }: Session): string {
  const message = state.history.findLast(
    (message) => message.role === 'user' && !['nudge', 'swarm'].includes(message.source ?? ''),
  );
  return wordsOf(message?.content ?? '').trim();
}

/** What to call all that a run leaves uncommitted. */
export function leftoverTitle(session: Session, isDone: boolean): string {
  const { state } = session;
  const [task, ended] = [state.latest('task.started'), state.outcomes.at(-1)];
  const verdict = state.latest('list.judged');
  const hasPassed = verdict?.number === task?.number && verdict?.reason === 'done';
  if (task && task.number !== ended?.number) return (hasPassed ? '' : UNFINISHED) + task.title;
  if (ended?.step === state.step) return 'Work through the task list';
  return (isDone ? '' : UNFINISHED) + latestRequest(session);
}
