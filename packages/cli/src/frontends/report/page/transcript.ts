import { statSync } from 'node:fs';
import type { AgentEvent } from '@longhaul/core';
import { formatDuration, formatTokens, plural } from '../../../base/format.js';
import { oneLine, printable } from '../../../base/printable.js';
import type { LogRecord } from '../../../session/records.js';
import { endingName, subjectOf } from '../../wording.js';
import { soundRecords } from '../read/records.js';
import type { Entry } from './entry.js';

/** All the texts of a transcript share this many characters, so that any page opens promptly. */
const ROOM = 16_000_000;
const SHORTEST = 200;
const TITLE_WIDTH = 200;

const SPEAKERS = { direct: 'You', commander: 'You', swarm: 'Another agent', nudge: 'Longhaul' };

/** The log's entries one at a time. `limit` is the length to which texts were cut, if any was. */
export function transcript(log: string): { entries: Iterable<Entry>; limit?: number } {
  const limit = statSync(log).size > ROOM ? fairLimit(entriesOf(log)) : undefined;
  function* entries() {
    for (const entry of entriesOf(log)) {
      yield { ...entry, texts: entry.texts.map((text) => printable(shortened(text, limit))) };
    }
  }
  return { entries: entries(), limit };
}

/** The greatest length at which all texts fit. The shorter ones stay whole. */
function fairLimit(entries: Iterable<Entry>): number | undefined {
  const lengths: number[] = [];
  for (const { texts } of entries) lengths.push(...texts.map(({ length }) => length));
  let room = ROOM;
  for (const [i, length] of lengths.sort((a, b) => a - b).entries()) {
    const share = Math.floor(room / (lengths.length - i));
    if (length > share) return Math.max(share, SHORTEST);
    room -= length;
  }
  return undefined;
}

function shortened(text: string, limit = Infinity): string {
  if (text.length <= limit) return text;
  const half = limit >> 1;
  const gap = `[… ${plural(text.length - 2 * half, 'character')} left out]`;
  return `${text.slice(0, half)}\n${gap}\n${text.slice(-half)}`.toWellFormed();
}

type Draft = Omit<Entry, 'step' | 'time' | 'texts'> & { texts?: (string | undefined)[] };

function* entriesOf(log: string): Generator<Entry> {
  let latest = 0;
  /** The calls that have no result yet, by id. */
  const open = new Map<string, AgentEvent<'tool.started'>>();
  const finish = ({ title, result, texts = [], ...draft }: Draft, time: number): Entry => ({
    ...draft,
    // What the model is told belongs to the step that answers it.
    step: ['task', 'user', 'nudge'].includes(draft.kind) ? latest + 1 : latest,
    time,
    title: title && oneLine(title, TITLE_WIDTH),
    result: result && oneLine(result, TITLE_WIDTH),
    texts: texts.filter((text): text is string => Boolean(text?.trim())),
  });

  for (const record of soundRecords(log)) {
    if (record.type === 'step.started') latest = record.step;
    else if (record.type === 'tool.started') open.set(record.callId, record);
    else if (record.type === 'tool.completed' || record.type === 'tool.failed') {
      yield finish(callDraft(record, open.get(record.callId)?.args, record), record.timestamp);
      open.delete(record.callId);
    } else for (const draft of draftsOf(record)) yield finish(draft, record.timestamp);
  }
  for (const call of open.values()) yield finish(callDraft(call, call.args), call.timestamp);
}

/** Each value under its own name, such as `edits.0.old_text`, where JSON would hide its lines. */
function fieldsOf(value: unknown, name = ''): string[] {
  if (typeof value === 'object' && value !== null) {
    const inner = Object.entries<unknown>({ ...value });
    return inner.flatMap(([key, it]) => fieldsOf(it, name ? `${name}.${key}` : key));
  }
  const text = String(value);
  return [name ? `${name}:${text.includes('\n') ? '\n' : ' '}${text}` : text];
}

function callDraft(
  { tool, callId }: { tool: string; callId: string },
  args: unknown = '',
  result?: AgentEvent<'tool.completed' | 'tool.failed'>,
): Draft {
  const title = subjectOf(args);
  const fields = fieldsOf(args);
  // The title says it all, unless it had to be shortened.
  const isSaid = fields.length === 1 && title !== '' && title === oneLine(title, TITLE_WIDTH);
  return {
    kind: 'call',
    label: callId.startsWith('until-') ? 'Check' : oneLine(tool, 60),
    title,
    result: result ? `${result.summary} · ${formatDuration(result.durationMs)}` : 'no result',
    failed: result?.type === 'tool.failed' || undefined,
    texts: [isSaid ? undefined : fields.join('\n'), result?.output],
  };
}

function draftsOf(record: LogRecord): Draft[] {
  const event = (label: string, title: string, failed = false, more?: string): Draft[] => {
    const whole = title === oneLine(title, TITLE_WIDTH) ? undefined : title;
    return [{ kind: 'event', label, title, failed: failed || undefined, texts: [whole, more] }];
  };
  switch (record.type) {
    case 'message.added': {
      const source = record.id.startsWith('task-') ? 'nudge' : record.source;
      const label = SPEAKERS[source];
      if (label === 'You') return [{ kind: 'user', label, texts: [record.text] }];
      return [{ kind: 'nudge', label, title: record.text, texts: [record.text] }];
    }
    case 'history.note':
      return [{ kind: 'nudge', label: 'Longhaul', title: record.content, texts: [record.content] }];
    case 'thought.completed': {
      const { text, reasoning } = record;
      const drafts: Draft[] = [
        { kind: 'reasoning', label: 'Reasoning', title: reasoning, texts: [reasoning] },
        { kind: 'model', label: 'Model', texts: [text] },
      ];
      return drafts.filter(({ texts }) => texts?.[0]?.trim());
    }
    case 'task.started':
      return [{ kind: 'task', label: `Task ${record.number}`, title: record.title }];
    case 'task.completed': {
      const isDone = record.reason === 'done';
      return event(
        `Task ${record.number} ${isDone ? 'done' : 'given up'}`,
        record.message,
        !isDone,
      );
    }
    case 'run.completed':
      return event(endingName(record.reason), record.message, record.reason !== 'done');
    case 'files.protected':
      return event('Put back', record.files.join(', '), true);
    case 'loop.detected':
      return event('Loop', record.message, true);
    case 'session.restarted':
      return event('Restart', `A fresh context (${record.reason})`);
    case 'request.retried':
      return event('Retry', record.reason, true);
    case 'context.compacted': {
      const sizes = [record.tokensBefore, record.tokensAfter].map(formatTokens).join(' → ');
      return event('Compaction', `${sizes} tokens`, false, record.summary);
    }
    case 'permission.requested':
      return event('Question', record.reason);
    case 'permission.answered':
      return event('Answer', `${record.choice} ${record.message ?? ''}`.trim());
    case 'notice.raised':
      return event('Notice', record.message, record.level === 'warning');
    default:
      return [];
  }
}
