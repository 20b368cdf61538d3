import type { AgentEvent, EndReason, Phase } from '@longhaul/core';
import { basename } from 'node:path';
import { linesBackwards } from './lines.js';
import { parseRecord, readRecords } from './log-reader.js';
import { nameOf } from './name.js';
import { readOutline, type Outline } from './outline.js';
import type { StoredSession } from './store.js';

export interface Overview extends Outline {
  id: string;
  cwd: string;
  task: string;
  /** What the user has called it. */
  name?: string;
  updatedAt: number;
  live: boolean;
  /** A live session's phase; else how its last run ended, or `killed` if it never did. */
  status: Phase | EndReason | 'killed';
  steps: number;
  contextTokens?: number;
  contextWindow?: number;
  cost?: number;
}

/** Reads only the two ends of the log, so that a list of long sessions is quick. */
export function overviewOf(session: StoredSession): Overview {
  let phase: Phase | undefined;
  let ending: EndReason | 'killed' | undefined;
  let counters: AgentEvent<'counters.updated'> | undefined;
  let context: AgentEvent<'context.pressure'> | undefined;

  for (const line of linesBackwards(session.log)) {
    const record = parseRecord(line);
    if (record?.type === 'phase.changed') phase ??= record.phase;
    else if (record?.type === 'counters.updated') counters ??= record;
    else if (record?.type === 'context.pressure') context ??= record;
    else if (record?.type === 'step.started') ending ??= 'killed';
    else if (record?.type === 'run.completed') ending ??= record.reason;
    if (phase && ending && counters && context) break;
  }

  const live = session.writer !== undefined;
  return {
    id: session.id,
    cwd: session.header.cwd,
    task: taskOf(session) ?? '',
    name: nameOf(session),
    updatedAt: Math.round(session.updatedAt),
    live,
    status: live ? (phase ?? 'idle') : (ending ?? 'killed'),
    steps: counters?.steps ?? 0,
    contextTokens: context?.tokens,
    contextWindow: context?.contextWindow,
    cost: counters?.cost,
    ...readOutline(session.dir),
  };
}

/** The first message or the task list, if the session has had either. */
export function taskOf({ log }: StoredSession): string | undefined {
  for (const record of readRecords(log)) {
    if (record.type === 'message.queued' || record.type === 'message.added') return record.text;
    if (record.type === 'terms.set' && record.tasks)
      return `The tasks of ${basename(record.tasks)}`;
  }
  return undefined;
}
