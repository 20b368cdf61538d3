import type { AgentEvent, EndReason, RunReport, MessageSource } from '@longhaul/core';
import { formatCost, formatDuration, formatTokens, joinFacts, plural } from '../text/format.js';
import { rule } from '../text/layout.js';
import { gap, hang, indent, muted, span, truncate, type Line } from '../text/line.js';
import { markdown } from '../text/markdown.js';
import { bold, theme, type Style } from '../text/theme.js';
import { wrap } from '../text/wrap.js';
import { evidenceLines } from './call-text.js';
import {
  foldedRows,
  type EntryLayout,
  type EventEntry,
  type ProcessEnd,
  type TaskStart,
} from './entries.js';

const MESSAGE_ROWS = 12;
const EVIDENCE_LINES = 4;
const FILES_NAMED = 5;

const SENDERS: Record<Exclude<MessageSource, 'direct'>, [string, Style]> = {
  commander: ['To every run', theme.orange],
  swarm: ['From another agent', theme.teal],
  nudge: ['Nudge', theme.muted],
};

export const ENDINGS: Record<EndReason, [string, Style]> = {
  done: ['Done', theme.good],
  error: ['Failed', theme.danger],
  loop: ['Stopped in a loop', theme.danger],
  limit: ['Stopped at a limit', theme.warning],
  idle: ['Stopped making progress', theme.warning],
  blocked: ['Blocked', theme.warning],
  interrupted: ['Interrupted', theme.warning],
};

const RESTARTS: Record<AgentEvent<'session.restarted'>['reason'], string> = {
  requested: 'on request',
  context: 'the context was full',
  loop: 'to leave a loop',
  idle: 'the agent had stalled',
};

/** Any other reason is shown as it is. */
const COMPACTIONS = new Map([
  ['warning', 'at the warning level'],
  ['critical', 'at the critical level'],
  ['manual', 'on request'],
]);

/** Everything in the log that is neither a reply nor a call. */
export function eventRows(event: EventEntry, layout: EntryLayout): readonly Line[] {
  const { width } = layout;
  switch (event.type) {
    case 'message.added':
      return message(event, layout);
    case 'context.compacted':
      return compaction(event, layout);
    case 'loop.detected':
      return loop(event, layout);
    case 'run.completed':
      return ending(event, layout);
    case 'task.started':
      return taskStart(event, layout);
    case 'task.completed':
      return taskEnding(event, layout);
    case 'check.completed':
      return event.passed
        ? titled('✓', 'The goal is met', event.command, theme.good, width)
        : titled('✗', 'The goal is not met yet', event.command, theme.warning, width);
    case 'files.protected':
      return titled('!', 'Protected, and put back', event.files.join(', '), theme.warning, width);
    case 'process.ended':
      return [processEnding(event, width)];
    case 'request.retried': {
      const facts = joinFacts(`attempt ${event.attempt}`, event.reason);
      return titled(
        '↻',
        `Retrying in ${formatDuration(event.delayMs)}`,
        facts,
        theme.warning,
        width,
      );
    }
    case 'session.restarted':
      return titled(
        '↻',
        `Restarted as session ${event.session}`,
        RESTARTS[event.reason],
        theme.violet,
        width,
      );
    case 'error.occurred':
      return marked('✗', [span(event.message, theme.danger)], theme.danger, width);
    case 'notice.raised': {
      if (event.format === 'markdown')
        return hang(span('i ', theme.title), markdown(event.message, width - 2));
      const text = event.message.replace(/^```.*\n?/gm, '').trimEnd();
      if (event.level === 'info') return marked('i', [span(text)], theme.accent, width);
      return marked('!', [span(text, theme.warning)], theme.warning, width);
    }
  }
}

function marked(mark: string, text: Line, style: Style, width: number): Line[] {
  return hang(span(`${mark} `, bold(style)), wrap(text, width - 2));
}

function titled(mark: string, title: string, facts: string, style: Style, width: number): Line[] {
  return marked(mark, [span(title, bold(style)), muted(facts && ` · ${facts}`)], style, width);
}

function message(event: AgentEvent<'message.added'>, { width, expanded }: EntryLayout): Line[] {
  const body = (style: Style) =>
    foldedRows(
      wrap([span(event.text.trimEnd(), style)], width - 2),
      MESSAGE_ROWS,
      expanded,
      (rows) => rows,
    );
  if (event.source === 'direct') return indent(span('┃ ', theme.accent), body(theme.strong));
  const [sender, style] = SENDERS[event.source];
  return indent(span('┆ ', style), [[span(sender, bold(style))], ...body(style)]);
}

function compaction(event: AgentEvent<'context.compacted'>, layout: EntryLayout): Line[] {
  const title = `Compacted ${formatTokens(event.tokensBefore)} → ${formatTokens(event.tokensAfter)}`;
  const facts = joinFacts(
    event.messagesRemoved > 0 && `${plural(event.messagesRemoved, 'message')} folded`,
    COMPACTIONS.get(event.reason) ?? event.reason,
    formatDuration(event.durationMs),
  );
  const summary =
    layout.expanded && event.summary ? wrap([span(event.summary)], layout.width - 4) : [];
  return [
    ...titled('▼', title, facts, theme.violet, layout.width),
    ...indent(muted('  │ '), summary),
  ];
}

function loop(event: AgentEvent<'loop.detected'>, { width, expanded }: EntryLayout): Line[] {
  const style = event.status === 'confirmed' ? theme.danger : theme.warning;
  const title = event.status === 'suspicious' ? 'Possible loop' : `Loop ${event.status}`;
  const evidence = foldedRows(
    evidenceLines(event.evidence, theme.muted),
    EVIDENCE_LINES,
    expanded,
    (lines) =>
      lines.flatMap((line) => (expanded ? wrap(line, width - 4) : [truncate(line, width - 4)])),
  );
  return [
    ...titled('▲', title, `${event.kind} ×${event.count}`, style, width),
    ...indent(gap(2), wrap([span(event.message)], width - 2)),
    ...indent(muted('  │ '), evidence),
  ];
}

function ending(event: AgentEvent<'run.completed'>, layout: EntryLayout): Line[] {
  const { report, reason } = event;
  const [title, style] = ENDINGS[reason];
  const counted = (count: number, noun: string) => count > 0 && plural(count, noun);
  const facts = joinFacts(
    formatDuration(report.durationMs),
    counted(report.steps, 'step'),
    counted(report.toolCalls, 'call'),
    counted(report.compactions, 'compaction'),
    counted(report.loops, 'loop'),
    !!report.denied && `${report.denied} denied`,
    formatCost(report),
  );
  const why = reason !== 'done' && event.message.replace(/\.$/, '') !== title && event.message;
  return [...titled('■', title, facts, style, layout.width), ...outcomeRows(why, report, layout)];
}

function taskStart({ number, title, briefing }: TaskStart, layout: EntryLayout): Line[] {
  const heading = [span(`Task ${number}`, theme.title), muted(' · '), span(title, theme.strong)];
  const body = layout.expanded && briefing ? wrap([span(briefing)], layout.width - 4) : [];
  return [rule(heading, [], layout.width), ...indent(muted('  │ '), body)];
}

function taskEnding(event: AgentEvent<'task.completed'>, layout: EntryLayout): Line[] {
  const { number, reason, message } = event;
  const [how, style] = ENDINGS[reason];
  const isDone = reason === 'done';
  const title = `Task ${number} is ${isDone ? 'done' : 'given up'}`;
  const facts = isDone ? '' : `${how.toLowerCase()} · its changes are rolled back`;
  return [
    ...titled(isDone ? '✓' : '✗', title, facts, style, layout.width),
    ...outcomeRows(!isDone && message, event, layout),
  ];
}

function outcomeRows(
  why: string | false,
  { filesChanged, commits = [] }: Pick<RunReport, 'filesChanged' | 'commits'>,
  { width, expanded }: EntryLayout,
): Line[] {
  const files = expanded ? filesChanged : filesChanged.slice(0, FILES_NAMED);
  const others = filesChanged.length - files.length;
  const details = [
    files.length > 0 && `Changed ${files.join(', ')}${others > 0 ? ` and ${others} more` : ''}`,
    ...commits.map(({ id, subject }) => `Commit ${id} ${subject}`),
  ].flatMap((text) => (text ? wrap([muted(text)], width - 2) : []));
  return indent(gap(2), [...(why ? wrap([span(why)], width - 2) : []), ...details]);
}

function processEnding({ id, command, exitCode }: ProcessEnd, width: number): Line {
  const style = exitCode ? theme.danger : theme.muted;
  const how = exitCode === undefined ? 'was stopped' : `ended with exit code ${exitCode}`;
  return truncate([span(`● Process #${id} ${how}`, style), muted(` · ${command}`)], width);
}
