import type { AgentEvent, Commit, ImageFacts } from '@longhaul/core';
import * as z from 'zod';
import type { AssistantMessage } from '../base/messages.js';

/** Raise it only together with a migration: every log ever written must still open. */
export const LOG_VERSION = 1;

/** The first line of a log. */
export interface LogHeader {
  type: 'log.opened';
  version: number;
  id: string;
  cwd: string;
  /** The repository's root, or `cwd`: what "this project" means to the other commands. */
  project: string;
  /** The name given to `--worktree`. `cwd` is then in that worktree, and `project` is not. */
  worktree?: string;
}

/** `--tasks`, with its real path, `--commit` and `--protect`. */
export interface Terms {
  tasks?: string;
  commit?: boolean;
  protect: string[];
}

/** How things stood before a piece of work: git's HEAD, and the checkpoint's id. */
export interface WorkStart {
  time: number;
  head?: string;
  /** Noted only for a task in a worktree, where nobody else would switch it. */
  branch?: string;
  checkpoint?: number;
  /** The paths that the user had staged. Only a task list notes them. */
  staged?: string[];
  /** The command of git's, such as `merge`, that the user had left unfinished. */
  unfinished?: string;
  /** The commits of this work so far. It is set from the end of one run to the start of the next. */
  own?: string[];
  /** The commits that were made between two runs. */
  others?: string[];
  /** Warnings about the repository that held at a resume: given before, or of the user's making. */
  known?: string[];
}

/** How a task has ended, before it is ticked or rolled back. `occurrence` tells equal titles apart. */
export type Verdict = Pick<
  AgentEvent<'task.completed'>,
  'number' | 'reason' | 'message' | 'answer' | 'check' | 'attempt'
> & { occurrence?: number };

/** Why a reply ended before the model had finished. */
export type Cut = 'length' | 'repetition' | 'miswritten' | 'commentary';

/** What a resume needs and no event says. Subscribers never see these. */
export type PrivateRecord =
  | LogHeader
  /** The line before this one was cut short by a crash. */
  | { type: 'log.torn' }
  | { type: 'history.system'; content: string }
  /** What the system prompt says of the day, and of the checkout at `cwd`. */
  | { type: 'history.opening'; date: string; cwd: string; git: string }
  | {
      type: 'history.reply';
      message: AssistantMessage;
      cut?: Cut;
      /** How many messages came before it, which shows if one has been lost since. */
      position?: number;
    }
  /** Something for the model to know that asks for no reply. */
  | { type: 'history.note'; content: string; images?: ImageFacts[] }
  /** The prompt begins afresh after the messages so far. */
  | { type: 'history.cleared' }
  /** What the model was last told about its budget. `isLast`: no new task would renew that one. */
  | { type: 'budget.told'; nearlySpent: boolean; isLast?: boolean }
  /** The `--until` command, or none. */
  | { type: 'goal.set'; command?: string }
  /** The user switched to this model, which a resume on the same endpoint then uses. */
  | { type: 'model.chosen'; model: string; endpoint: string }
  | ({ type: 'terms.set' } & Terms)
  /** The piece of work that is under way, and the commits of those before it. */
  | { type: 'work.saved'; start?: WorkStart; commits: Commit[] }
  | ({ type: 'list.judged' } & Verdict)
  /** The task list came to its end, after so many tasks. */
  | { type: 'list.ended'; tasks: number }
  /** What was in the project's files that hooks name, when a sandbox was first used. */
  | { type: 'hooks.saved'; files: Record<string, string> }
  | { type: 'compactor.saved'; state: unknown }
  | { type: 'guard.saved'; state: unknown };

export type LogRecord = AgentEvent | (PrivateRecord & { timestamp: number });

export function isEvent(record: LogRecord): record is AgentEvent {
  return !/^(log|history|budget|goal|model|terms|work|list|hooks|compactor|guard)\./.test(
    record.type,
  );
}

/** What readers rely on, for each record from which state is built. */
function recordShapes(): Map<string, z.ZodType> {
  const [text, number] = [z.string(), z.number()];
  const source = z.enum(['direct', 'commander', 'swarm', 'nudge']);
  const fn = z.object({ name: text, arguments: text });
  const call = z.object({ id: text, type: z.literal('function'), function: fn });
  const native = z.object({ blocks: z.array(z.object({ type: text })) }).optional();
  const reply = { role: z.literal('assistant'), content: text.nullable(), native };
  const image = z.object({
    id: text.regex(/^\w+$/),
    mediaType: text,
    width: number,
    height: number,
  });
  const result = { callId: text, tool: text, output: text, summary: text };
  const verdict = { number, reason: text, message: text, answer: text };
  const saved = { state: z.object({}) };
  const counters =
    'session turns steps toolCalls compactions loops inputTokens cachedTokens outputTokens';
  const shapes: Partial<Record<LogRecord['type'], z.ZodRawShape>> = {
    'history.system': { content: text },
    'history.opening': { date: text, cwd: text, git: text },
    'history.note': { content: text, images: z.array(image).optional() },
    'history.reply': { message: z.object({ ...reply, tool_calls: z.array(call).optional() }) },
    'goal.set': { command: text.optional() },
    'model.chosen': { model: text, endpoint: text },
    'terms.set': { tasks: text.optional(), protect: z.array(text) },
    'work.saved': { start: z.object({ time: number }).optional(), commits: z.array(z.object({})) },
    'task.started': { number, title: text },
    'list.judged': verdict,
    'task.completed': { ...verdict, title: text, filesChanged: z.array(text) },
    'tasks.updated': { tasks: z.array(z.object({ title: text })) },
    'compactor.saved': saved,
    'guard.saved': saved,
    'session.created': { id: text, cwd: text, model: text },
    'message.queued': { id: text, text, source },
    'message.added': { id: text, text, source },
    'step.started': { step: number },
    'phase.changed': { phase: text },
    'tool.completed': { ...result, images: z.array(image).optional() },
    'tool.failed': result,
    'permission.requested': { id: text },
    'counters.updated': Object.fromEntries(counters.split(' ').map((name) => [name, number])),
    'plan.updated': { plan: z.array(z.object({ step: text, status: text })) },
    'run.completed': { reason: text, message: text, report: z.object({}) },
  };
  return new Map(Object.entries(shapes).map(([type, shape]) => [type, z.object(shape)]));
}

/** Built on first need: a new session reads no log. */
let shapes: Map<string, z.ZodType> | undefined;
let checkedTypes: string[] | undefined;

export function isWellFormed(value: unknown): value is LogRecord {
  const { type } = Object(value) as { type?: unknown };
  if (typeof type !== 'string') return false;
  shapes ??= recordShapes();
  checkedTypes ??= [...shapes.keys()];
  let shape = shapes.get(type);
  if (!shape) {
    // An unknown type is a later release's, unless it is a known one with a character changed.
    const isDamaged = checkedTypes.some((known) => differsInOne(known, type));
    shapes.set(type, (shape = isDamaged ? z.never() : z.unknown()));
  }
  return shape.safeParse(value).success;
}

function differsInOne(a: string, b: string): boolean {
  if (a.length !== b.length) return false;
  let differences = 0;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) differences++;
  return differences === 1;
}
