import type { AgentEvent } from '@longhaul/core';
import { formatDuration, formatTokens, plural } from '../../base/format.js';
import { oneLine, printable } from '../../base/printable.js';
import { reportOf } from './ending.js';
import { resumeCommand } from '../job.js';
import { painterFor, print, type Style } from '../streams.js';
import { subjectOf } from '../wording.js';

const WIDTH = 160;

const MARKS = { pending: '[ ]', in_progress: '[>]', completed: '[x]' };

type Line = [style: Style, text: string];

/** Progress and the report on stderr; the answer alone on stdout. Flags make it say how to resume. */
export function textPrinter(flags?: object): (event: AgentEvent) => void {
  const paint = painterFor(process.stderr);
  const show = ([style, text]: Line) => process.stderr.write(`${paint(style, printable(text))}\n`);
  let resume: string | undefined;
  const waiting = new Set<string>();
  // Held back until more follows: the last thought is the answer, and is printed only once.
  let thought = '';
  const inTurn = oneCallAtATime();

  return (event) => {
    if (event.type === 'session.created' || event.type === 'session.updated') {
      if (event.id && flags) resume = resumeCommand('longhaul run', event.id, flags);
    }
    if (event.type === 'message.queued' && !event.withdrawn) waiting.add(event.id);
    else if (event.type === 'message.queued' || event.type === 'message.added')
      waiting.delete(event.id);
    if (event.type === 'thought.completed') thought = event.text.trim();
    if (event.type === 'run.completed') {
      if (event.answer) print(printable(event.answer));
      endingLines(event, waiting.size, resume).forEach(show);
      return;
    }
    const lines = inTurn(event)
      .map(progressLine)
      .filter((line) => line !== undefined);
    if (lines.length === 0) return;
    if (thought) show(['reset', thought]);
    thought = '';
    lines.forEach(show);
  };
}

/** Of calls that run together, holds back each start but the first until its result is there. */
function oneCallAtATime(): (event: AgentEvent) => AgentEvent[] {
  const held = new Map<string, AgentEvent[]>();
  return (event) => {
    if (event.type === 'tool.started') {
      held.set(event.callId, held.size > 0 ? [event] : []);
      return held.size > 1 ? [] : [event];
    }
    if (event.type !== 'tool.completed' && event.type !== 'tool.failed') return [event];
    const start = held.get(event.callId) ?? [];
    held.delete(event.callId);
    return [...start, event];
  };
}

function progressLine(event: AgentEvent): Line | undefined {
  switch (event.type) {
    case 'session.created':
    case 'session.updated': {
      const { id, model, contextWindow = 0 } = event;
      if (!id) return undefined;
      return ['dim', `Session ${id} · ${model} · ${formatTokens(contextWindow)} context`];
    }
    case 'session.restarted':
      return [
        'magenta',
        `↻ Restarted with a fresh context (${event.reason}): session ${event.session}`,
      ];
    case 'message.added':
      // A task of a list has had its line, and its message is mostly the same for each.
      if (event.id.startsWith('task-')) return undefined;
      return [
        'cyan',
        `${event.source === 'direct' ? '' : `${event.source} `}> ${oneLine(event.text, WIDTH)}`,
      ];
    case 'phase.changed':
      return event.phase === 'paused'
        ? ['yellow', 'Paused. `longhaul unpause` goes on.']
        : undefined;
    case 'plan.updated': {
      const items = event.plan.map(
        ({ step, status }) => `  ${MARKS[status]} ${oneLine(step, WIDTH)}`,
      );
      return items.length > 0 ? ['reset', items.join('\n')] : undefined;
    }
    case 'task.started':
      return ['bold', `\nTask ${event.number}: ${oneLine(event.title, WIDTH)}`];
    case 'task.completed':
      return event.reason === 'done'
        ? ['green', `Task ${event.number} is done. ${event.message}`]
        : ['red', `Task ${event.number} was given up. ${event.message}${rolledBack(event)}`];
    case 'files.protected':
      return ['yellow', `  Protected, and put back: ${event.files.join(', ')}`];
    case 'tool.started':
      return ['bold', `• ${event.tool} ${oneLine(subjectOf(event.args), WIDTH)}`];
    case 'tool.completed':
      return ['dim', `  ✓ ${oneLine(event.summary, WIDTH)} (${formatDuration(event.durationMs)})`];
    case 'tool.failed':
      return ['red', `  ✗ ${oneLine(event.summary, 2 * WIDTH)}`];
    case 'context.compacted': {
      const [before, after] = [event.tokensBefore, event.tokensAfter].map(formatTokens);
      return ['magenta', `Compacted the context: ${before} → ${after}`];
    }
    case 'loop.detected':
      return ['yellow', `  Loop (${event.status}): ${event.message}`];
    case 'request.retried':
      return [
        'yellow',
        `Retry ${event.attempt} in ${formatDuration(event.delayMs)}: ${event.reason}`,
      ];
    case 'notice.raised':
      return [event.level === 'warning' ? 'yellow' : 'dim', event.message];
    default:
      return undefined;
  }
}

function rolledBack({ number, filesChanged }: AgentEvent<'task.completed'>): string {
  if (filesChanged.length === 0) return '';
  return `\nIts changes are rolled back. To see them: longhaul diff --task ${number}`;
}

function endingLines(event: AgentEvent<'run.completed'>, waiting: number, resume?: string): Line[] {
  const { heading, warnings, details } = reportOf(event);
  const done = event.reason === 'done';
  if (waiting > 0) details.push(`${plural(waiting, 'message')} not yet delivered`);
  if (resume && (!done || waiting > 0)) details.push(`Resume with: ${resume}`);
  return [
    [done ? 'green' : 'red', `\n${heading}`],
    ...warnings.map((text): Line => ['yellow', text]),
    ...details.map((text): Line => ['dim', text]),
  ];
}
