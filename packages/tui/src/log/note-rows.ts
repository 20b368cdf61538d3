import type { AgentEvent, EndReason, MessageSource } from '@longhaul/core';
import { dotted, formatCost, formatDuration, formatTokens, plural } from '../text/format.js';
import { gap, hang, indent, muted, span, truncate, type Line } from '../text/line.js';
import { bold, theme, type Style } from '../text/theme.js';
import { wrap } from '../text/wrap.js';
import type { Note } from './entries.js';
import { evidenceLines } from './evidence.js';
import { head, type EntryLayout } from './folding.js';

const MESSAGE_ROWS = 12;
const EVIDENCE_LINES = 4;
const FILES_NAMED = 5;

const SENDERS: Record<Exclude<MessageSource, 'direct'>, [string, Style]> = {
  commander: ['To every run', theme.orange],
  swarm: ['From another agent', theme.teal],
  nudge: ['Nudge', theme.muted],
};

const ENDINGS: Record<EndReason, [string, Style]> = {
  done: ['Done', theme.good],
  error: ['Failed', theme.danger],
  loop: ['Stopped in a loop', theme.danger],
  limit: ['Stopped at a limit', theme.warning],
  idle: ['Stopped making progress', theme.warning],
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
export function noteRows(note: Note, layout: EntryLayout): readonly Line[] {
  const { width } = layout;
  switch (note.type) {
    case 'message.added':
      return message(note, layout);
    case 'context.compacted':
      return compaction(note, layout);
    case 'loop.detected':
      return loop(note, layout);
    case 'run.completed':
      return ending(note, layout);
    case 'request.retried': {
      const facts = dotted(`attempt ${note.attempt}`, note.reason);
      return titled(
        '↻',
        `Retrying in ${formatDuration(note.delayMs)}`,
        facts,
        theme.warning,
        width,
      );
    }
    case 'session.restarted':
      return titled(
        '↻',
        `Restarted as session ${note.session}`,
        RESTARTS[note.reason],
        theme.violet,
        width,
      );
    case 'error.occurred':
      return marked('✗', [span(note.message, theme.danger)], theme.danger, width);
    case 'notice.raised': {
      const text = note.message.replace(/^```.*\n?/gm, '').trimEnd();
      if (note.level === 'info') return marked('i', [span(text)], theme.accent, width);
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

function message(note: AgentEvent<'message.added'>, { width, expanded }: EntryLayout): Line[] {
  const body = (style: Style) =>
    head(
      wrap([span(note.text.trimEnd(), style)], width - 2),
      MESSAGE_ROWS,
      expanded,
      (rows) => rows,
    );
  if (note.source === 'direct') return indent(span('┃ ', theme.accent), body(theme.strong));
  const [sender, style] = SENDERS[note.source];
  return indent(span('┆ ', style), [[span(sender, bold(style))], ...body(style)]);
}

function compaction(note: AgentEvent<'context.compacted'>, layout: EntryLayout): Line[] {
  const title = `Compacted ${formatTokens(note.tokensBefore)} → ${formatTokens(note.tokensAfter)}`;
  const facts = dotted(
    note.messagesRemoved > 0 && `${plural(note.messagesRemoved, 'message')} folded`,
    COMPACTIONS.get(note.reason) ?? note.reason,
    formatDuration(note.durationMs),
  );
  const summary =
    layout.expanded && note.summary ? wrap([span(note.summary)], layout.width - 4) : [];
  return [
    ...titled('▼', title, facts, theme.violet, layout.width),
    ...indent(muted('  │ '), summary),
  ];
}

function loop(note: AgentEvent<'loop.detected'>, { width, expanded }: EntryLayout): Line[] {
  const style = note.status === 'confirmed' ? theme.danger : theme.warning;
  const title = note.status === 'suspicious' ? 'Possible loop' : `Loop ${note.status}`;
  const evidence = head(
    evidenceLines(note.evidence, theme.muted),
    EVIDENCE_LINES,
    expanded,
    (lines) =>
      lines.flatMap((line) => (expanded ? wrap(line, width - 4) : [truncate(line, width - 4)])),
  );
  return [
    ...titled('▲', title, `${note.kind} ×${note.count}`, style, width),
    ...indent(gap(2), wrap([span(note.message)], width - 2)),
    ...indent(muted('  │ '), evidence),
  ];
}

function ending(note: AgentEvent<'run.completed'>, { width, expanded }: EntryLayout): Line[] {
  const { report, reason } = note;
  const [title, style] = ENDINGS[reason];
  const counted = (count: number, noun: string) => count > 0 && plural(count, noun);
  const facts = dotted(
    formatDuration(report.durationMs),
    counted(report.steps, 'step'),
    counted(report.toolCalls, 'call'),
    counted(report.compactions, 'compaction'),
    counted(report.loops, 'loop'),
    formatCost(report),
  );
  const files = expanded ? report.filesChanged : report.filesChanged.slice(0, FILES_NAMED);
  const others = report.filesChanged.length - files.length;
  const details = [
    reason !== 'done' && note.message.replace(/\.$/, '') !== title && note.message,
    files.length > 0 && `Changed ${files.join(', ')}${others > 0 ? ` and ${others} more` : ''}`,
  ].flatMap((text) => (text ? wrap([muted(text)], width - 2) : []));
  return [...titled('■', title, facts, style, width), ...indent(gap(2), details)];
}
