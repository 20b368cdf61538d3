import { basename } from 'node:path';
import { progressOf, type Outline } from '../session/outline.js';
import type { Overview } from '../session/overview.js';
import { formatCost, formatDuration, formatTokens } from '../base/format.js';
import { oneLine } from '../base/printable.js';
import { table } from './streams.js';

export function sessionTable(sessions: Overview[], now: number): string {
  const rows = sessions.map(({ contextTokens, contextWindow = 0, cost, ...session }) => [
    session.id,
    session.live ? `live: ${session.status}` : session.status,
    String(session.steps),
    contextTokens ? `${formatTokens(contextTokens)}/${formatTokens(contextWindow)}` : '-',
    cost === undefined ? '-' : formatCost(cost),
    ago(session.updatedAt, now),
    oneLine(basename(session.cwd), 20),
    oneLine(session.name ?? session.task, 50),
    planOf(session),
  ]);
  const plan = rows.some((row) => row.at(-1)) ? 'PLAN' : '';
  const headings = ['ID', 'STATE', 'STEPS', 'CONTEXT', 'COST', 'UPDATED', 'FOLDER', 'TASK', plan];
  return table([headings, ...rows]);
}

function planOf(outline: Outline): string {
  const { done, total, current = '' } = progressOf(outline) ?? {};
  return total ? `${done}/${total} ${oneLine(current, 40)}` : '';
}

export function ago(time: number, now: number): string {
  return now - time < 60_000 ? 'just now' : `${formatDuration(now - time).split(' ')[0]} ago`;
}
