import {
  formatCost,
  formatCount,
  formatDuration,
  formatTokens,
  plural,
} from '../../../base/format.js';
import { cachedShare } from '../../wording.js';
import { code, line, list, paragraph, present, strong } from '../document.js';
import type { Block, Line, Section } from '../document.js';
import type { Account, Incident } from '../read/account.js';
import { formatTime, runState, sentence } from './words.js';

const MAX_RUNS = 20;
const MAX_STEPS = 3;

const RESTARTS: Record<string, string> = {
  requested: 'The user asked for a fresh context.',
  context: 'The context was full.',
  loop: 'It was stuck in a loop.',
  idle: 'It had stopped making progress.',
};

export const INCIDENT_NAMES: Record<Incident['kind'], string> = {
  passed: 'Check passed',
  failed: 'Check failed',
  denied: 'Denied',
  'put back': 'Put back',
  loop: 'Loop',
  restart: 'Restart',
  retry: 'Retry',
  compaction: 'Compaction',
};

export function refusals(account: Account): Section | undefined {
  const items = list(grouped(account.incidentsOf('put back', 'denied')));
  return items ? { title: ['Denied or put back'], blocks: [items] } : undefined;
}

export function setbacks(account: Account): Section | undefined {
  const kinds = ['loop', 'restart', 'retry'] as const;
  const items = list(kinds.flatMap((kind) => grouped(account.incidentsOf(kind))));
  if (!items) return undefined;
  const { retryMs } = account;
  const waited = retryMs >= 1000 && paragraph(`Retries waited ${formatDuration(retryMs)} in all.`);
  return { title: ['Loops, restarts and retries'], blocks: present([items, waited]) };
}

/** One line for all the incidents that are alike. */
function grouped(incidents: Incident[]): Line[] {
  const groups = new Map<string, Omit<Incident, 'steps'> & { steps: number[] }>();
  for (const incident of incidents) {
    const key = JSON.stringify([incident.kind, incident.subject, incident.reason]);
    const group = groups.get(key) ?? { ...incident, steps: [] };
    groups.set(key, group);
    group.steps.push(incident.step);
  }
  return [...groups.values()].map(({ kind, subject, reason, steps }) =>
    line(
      strong(INCIDENT_NAMES[kind]),
      ` ${when(steps)}: `,
      subject && code(subject.trim()),
      subject && reason && '. ',
      reason && sentence((kind === 'restart' && RESTARTS[reason]) || reason),
    ),
  );
}

function when(steps: number[]): string {
  const distinct = [...new Set(steps)];
  const times = steps.length > 1 ? `${formatCount(steps.length)} times, ` : '';
  if (distinct.length > MAX_STEPS) return `${times}from step ${steps[0]} to ${steps.at(-1)}`;
  return `${times}at step${distinct.length > 1 ? 's' : ''} ${distinct.join(', ')}`;
}

export function spending(account: Account): Section | undefined {
  const { counters, position, toolMs, readings, runs } = account;
  if (!counters) return undefined;
  const { inputTokens, outputTokens, cost, toolCalls, compactions } = counters;
  const peak = readings.reduce((a, b) => (b.tokens > a.tokens ? b : a), { tokens: 0, window: 0 });
  const items = present<Line>([
    [
      `Time: ${formatDuration(position.at)}, of which ${formatDuration(toolMs)} in tools and checks`,
    ],
    [`Work: ${plural(position.steps, 'step')}, ${plural(toolCalls, 'tool call')}`],
    line(
      `Tokens: ${formatTokens(inputTokens)} in`,
      cachedShare(counters),
      `, ${formatTokens(outputTokens)} out`,
    ),
    peak.tokens > 0 &&
      line(
        `Context: at most ${formatTokens(peak.tokens)} of ${formatTokens(peak.window)}`,
        compactions > 0 && `, with ${plural(compactions, 'compaction')}`,
      ),
    [`Cost: ${cost === undefined ? 'unknown, as the model has no price' : formatCost(cost)}`],
  ]);
  const blocks = present([list(items), runs.length > 1 && runTable(account)]);
  return { title: ['Time, tokens and cost'], name: 'Cost', blocks };
}

/** The latest runs. Their numbers show if earlier ones are left out. */
function runTable(account: Account): Block {
  const first = Math.max(0, account.runs.length - MAX_RUNS);
  const rows = account.runs
    .slice(first)
    .map((run, i) => [
      String(first + i + 1),
      formatTime(run.start),
      formatDuration(run.end - run.start),
      formatCount(run.steps),
      runState(account, run),
    ]);
  return { kind: 'table', rows: [['Run', 'Began', 'Time', 'Steps', 'Ending'], ...rows] };
}
