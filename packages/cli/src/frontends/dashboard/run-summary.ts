import type { AgentEvent, RunSummary } from '@longhaul/core';
import { oneLine } from '../../base/printable.js';
import { progressOf } from '../../session/outline.js';
import { taskOf } from '../../session/overview.js';
import type { StoredSession } from '../../session/store.js';
import { subjectOf } from '../wording.js';

const LONGEST = 200;

export const noSummary = (id: string): RunSummary => ({
  id,
  name: '',
  phase: 'idle',
  activity: '',
});

/** What an event changes in its run's row of the list. */
export function changesTo(
  run: RunSummary,
  event: AgentEvent,
  session: StoredSession,
): Partial<RunSummary> | undefined {
  switch (event.type) {
    case 'message.queued':
    case 'message.added':
      return run.name ? undefined : { name: oneLine(taskOf(session) ?? '', LONGEST) };
    case 'plan.updated':
    case 'tasks.updated':
      return { activity: oneLine(progressOf(event)?.current ?? '', LONGEST) };
    case 'phase.changed':
      return { phase: event.phase, ...(event.phase !== 'waiting' && { waitingSince: undefined }) };
    case 'step.started':
      return { ended: undefined };
    case 'thought.completed':
      return event.text.trim() ? { activity: oneLine(event.text, LONGEST) } : undefined;
    case 'tool.started':
      return { activity: aboutCall(event) };
    case 'permission.requested':
      return { waitingSince: event.timestamp, activity: `Allow ${aboutCall(event)}?` };
    case 'permission.answered':
      return { waitingSince: undefined, activity: '' };
    case 'context.pressure':
      return { context: event.tokens / event.contextWindow };
    case 'counters.updated':
      return { cost: event.cost };
    case 'run.completed': {
      const gist = (event.reason === 'done' && event.answer) || event.message;
      return { ended: event.reason, activity: oneLine(gist, LONGEST) };
    }
    default:
      return undefined;
  }
}

function aboutCall({ tool, args }: { tool: string; args: unknown }): string {
  return oneLine(`${tool} ${subjectOf(args ?? '')}`, LONGEST);
}
