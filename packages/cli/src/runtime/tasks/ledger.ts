import type { AgentEvent, TaskItem } from '@longhaul/core';
import { wordsOf } from '../../base/messages.js';
import { oneLine } from '../../base/printable.js';
import type { SessionState } from '../../session/state.js';
import type { Item } from './checklist.js';
import type { Outcome } from './wording.js';

// What the log says of a task list. The file says which tasks are done; the log, which one is
// under way and which have been given up.

/** The number of the latest task that has ended. A count would be wrong after a damaged line. */
export const lastEnded = (state: SessionState) => state.outcomes.at(-1)?.number ?? 0;

/** The task that has begun and has no outcome yet. */
export function openTask(state: SessionState): AgentEvent<'task.started'> | undefined {
  const started = state.latest('task.started');
  return started && started.number > lastEnded(state) ? started : undefined;
}

/** Given up since the list last came to its end. A resume after that tries them again. */
function givenUp(state: SessionState): Outcome[] {
  const since = state.latest('list.ended')?.tasks ?? 0;
  return state.outcomes.filter(({ number, reason }) => number > since && reason !== 'done');
}

/** The title of a task that came as a message, when the list had none left. */
export const titleOf = (message: string) => oneLine(message, 120);

/** The title of the latest such task, if it was given up in an earlier pass. */
export function messageToRetry(state: SessionState): string | undefined {
  const said = state.history.flatMap((it) =>
    it.role === 'user' ? titleOf(wordsOf(it.content)) : [],
  );
  const latest = state.outcomes.findLast(({ title }) => said.includes(title));
  return latest && !standingOutcomes(state).includes(latest) ? latest.title : undefined;
}

/** Each item with its status. Of equal titles, the first are the ones that have been tried. */
export function withStatus(items: Item[], state: SessionState): (Item & TaskItem)[] {
  const tried = givenUp(state).map(({ title }): TaskItem => ({ title, status: 'given_up' }));
  const open = openTask(state);
  if (open) tried.push({ title: open.title, status: 'in_progress' });
  return items.map((item) => {
    if (item.isTicked) return { ...item, status: 'completed' };
    const index = tried.findIndex(({ title }) => title === item.title);
    return { ...item, status: 'pending', ...(index < 0 ? {} : tried.splice(index, 1)[0]) };
  });
}

/** The outcomes that stand: a task that was given up in an earlier pass has been tried again. */
export function standingOutcomes(state: SessionState): Outcome[] {
  const latest = givenUp(state);
  return state.outcomes.filter((outcome) => outcome.reason === 'done' || latest.includes(outcome));
}
