import * as z from 'zod';
import { readRecords } from '../../../session/log-reader.js';
import type { LogRecord } from '../../../session/records.js';

const [text, number] = [z.string(), z.number()];
const texts = z.array(text);
const time = number.min(0).max(1e14);
const check = z.object({ command: text, passed: z.boolean() });
const commits = z.array(z.object({ id: text, subject: text }));
const ending = {
  reason: z.enum(['done', 'error', 'loop', 'limit', 'idle', 'blocked', 'interrupted']),
  message: text,
  answer: text,
};
const statuses = ['pending', 'in_progress', 'completed', 'given_up'] as const;
const task = { number, title: text };

/** What a report relies on, beyond what the log's own reader makes sure of for a resume. */
const SHAPES: Partial<Record<LogRecord['type'], z.ZodType>> = {
  'session.restarted': z.object({ reason: text }),
  'thought.completed': z.object({ text, reasoning: text }),
  'tool.started': z.object({ callId: text, tool: text }),
  'tool.completed': z.object({ durationMs: number }),
  'tool.failed': z.object({ durationMs: number }),
  'check.completed': check,
  'files.protected': z.object({ files: texts }),
  'tasks.updated': z.object({
    tasks: z.array(z.object({ title: text, status: z.enum(statuses) })),
  }),
  'task.started': z.object(task),
  'task.completed': z.object({
    ...task,
    ...ending,
    check: check.optional(),
    filesChanged: texts,
    commits,
    attempt: z.object({ from: number, to: number }).optional(),
  }),
  'context.pressure': z.object({ tokens: number, contextWindow: number }),
  'context.compacted': z.object({ tokensBefore: number, tokensAfter: number }),
  'loop.detected': z.object({ message: text }),
  'permission.requested': z.object({ tool: text, reason: text }),
  'request.retried': z.object({ reason: text, delayMs: number }),
  'notice.raised': z.object({ message: text }),
  'error.occurred': z.object({ message: text }),
  'run.completed': z.object({
    ...ending,
    report: z.object({
      durationMs: time,
      filesChanged: texts,
      commits: commits.optional(),
      worktree: z.object({ branch: text, commit: text.optional() }).optional(),
    }),
  }),
};

/** A log's records one at a time, less the damaged ones, for each of which `onDamage` is called. */
export function* soundRecords(log: string, onDamage?: () => void): Generator<LogRecord> {
  for (const record of readRecords(log, onDamage)) {
    const fits = SHAPES[record.type]?.safeParse(record).success ?? true;
    if (fits && time.safeParse(record.timestamp).success) yield record;
    else onDamage?.();
  }
}
