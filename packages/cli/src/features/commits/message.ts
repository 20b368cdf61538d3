import { wordsOf } from '../../base/messages.js';
import { oneLine } from '../../base/printable.js';
import type { Session } from '../../session/session.js';

const SUBJECT_WIDTH = 72;

export function commitMessage(session: Session, title: string, body = ''): string {
  const subject =
    oneLine(title.trim().split('\n')[0] ?? '', SUBJECT_WIDTH) || 'Keep the work so far';
  const parts = [subject, body.trim(), `From Longhaul session ${session.stored.id}.`];
  return `${parts.filter(Boolean).join('\n\n').replaceAll('\0', '')}\n`;
}

/** What the session is working on: the task of its list, or else the user's latest message. */
export function currentTask({ state }: Session): string {
  const message = state.history.findLast(
    (message) => message.role === 'user' && !['nudge', 'swarm'].includes(message.source ?? ''),
  );
  return state.latest('task.started')?.title ?? wordsOf(message?.content ?? '');
}
