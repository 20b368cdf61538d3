import type { AgentEvent, Check, Counters, Mode, Phase, PlanItem, TaskItem } from '@longhaul/core';
import { oneLine } from '../../../base/printable.js';
import { waitingMessages } from '../../../session/inbox.js';
import type { LogRecord } from '../../../session/records.js';
import type { StoredSession } from '../../../session/store.js';
import { REFUSED } from '../../../workspace/sandbox/network.js';
import { subjectOf } from '../../wording.js';
import { soundRecords } from './records.js';
import { Runs, type Run } from './runs.js';
import { tasksOf, type Attempt, type Position, type Task } from './tasks.js';

const WIDTH = 300;

/** Something out of the ordinary, or a check. */
export interface Incident extends Position {
  kind: 'passed' | 'failed' | 'denied' | 'put back' | 'loop' | 'restart' | 'retry' | 'compaction';
  /** The call, the file or the command. */
  subject?: string;
  reason?: string;
}

/** The size of one prompt, and the tokens in and out before it. */
export interface Reading extends Position {
  tokens: number;
  window: number;
  spent: number;
}

/** What a log says of its session. It keeps none of the conversation, and so stays small. */
export class Account {
  readonly id: string;
  readonly live: boolean;
  readonly models = new Set<string>();
  branch?: string;
  mode?: Mode;
  phase: Phase = 'idle';
  step = 0;
  counters?: Counters;
  /** The latest that had any steps, and the task that it was for. */
  plan?: { steps: PlanItem[]; task?: number };
  /** The user's messages, each on one line. */
  readonly requests: string[] = [];
  /** The messages that the model has not been given. */
  readonly queue = new Map<string, string>();
  question?: AgentEvent<'permission.requested'>;
  /** The calls that have no result yet, by id. */
  readonly calls = new Map<string, { tool: string; subject: string }>();
  /** The model's latest words. */
  thought = '';
  /** The latest check, with its output if it failed. */
  check?: Check & { step: number; run?: Run; failure?: string };
  readonly attempts: Attempt[] = [];
  readonly incidents: Incident[] = [];
  /** Each with how often it was raised. */
  readonly warnings = new Map<string, number>();
  readonly readings: Reading[] = [];
  toolMs = 0;
  retryMs = 0;
  damagedLines = 0;
  readonly tasks: Task[];

  readonly #runs = new Runs();
  #checklist: TaskItem[] = [];
  #pass = 0;
  #loops = 0;
  #lastCall?: string;
  /** The sandbox's warnings since the open calls began. */
  #refusals: string[] = [];

  constructor({ id, dir, log, header, writer }: StoredSession) {
    this.id = id;
    this.live = writer !== undefined;
    this.branch = header.worktree && `longhaul/${header.worktree}`;
    for (const record of soundRecords(log, () => this.damagedLines++)) {
      this.#runs.apply(record);
      this.#apply(record);
    }
    for (const text of waitingMessages(dir)) this.queue.set(`inbox ${text}`, oneLine(text, WIDTH));
    if (this.current) this.current.end = Math.max(this.current.end, Date.now());
    this.tasks = tasksOf(this.#checklist, this.attempts);
  }

  get runs(): Run[] {
    return this.#runs.all;
  }

  /** The run that is under way now. */
  get current(): Run | undefined {
    return this.live ? this.#runs.open : undefined;
  }

  get position(): Position {
    const { steps = 0, cost } = this.counters ?? {};
    return { at: this.#runs.elapsed, step: this.step, steps, cost };
  }

  get tokensSpent(): number {
    const { inputTokens = 0, outputTokens = 0 } = this.counters ?? {};
    return inputTokens + outputTokens;
  }

  incidentsOf(...kinds: Incident['kind'][]): Incident[] {
    return this.incidents.filter(({ kind }) => kinds.includes(kind));
  }

  #apply(record: LogRecord): void {
    switch (record.type) {
      case 'session.created':
      case 'session.updated':
        if (record.model) this.models.add(String(record.model));
        this.mode = record.mode ?? this.mode;
        break;
      case 'message.queued':
        if (record.withdrawn) this.queue.delete(record.id);
        else if (isUsers(record)) this.queue.set(record.id, oneLine(record.text, WIDTH));
        break;
      case 'message.added':
        this.queue.delete(record.id);
        if (isUsers(record)) this.requests.push(oneLine(record.text, WIDTH));
        break;
      case 'phase.changed':
        this.phase = record.phase;
        break;
      case 'step.started':
        this.step = record.step;
        this.calls.clear();
        break;
      case 'thought.completed':
        this.thought = record.text.trim() || this.thought;
        break;
      case 'counters.updated':
        this.counters = record;
        break;
      case 'plan.updated':
        this.#setPlan(record.plan);
        break;
      case 'context.pressure':
        this.readings.push({
          ...this.position,
          tokens: record.tokens,
          window: record.contextWindow,
          spent: this.tokensSpent,
        });
        break;
      case 'tool.started':
        if (this.calls.size === 0) this.#refusals = [];
        this.calls.set(record.callId, {
          tool: record.tool,
          subject: oneLine(subjectOf(record.args ?? ''), WIDTH),
        });
        break;
      case 'tool.completed':
      case 'tool.failed':
        this.#finishCall(record);
        break;
      case 'check.completed':
        this.#overruleCheck(record);
        break;
      case 'permission.requested':
        this.question = record;
        break;
      case 'permission.answered':
        this.question = undefined;
        break;
      case 'tasks.updated':
        this.#checklist = record.tasks;
        break;
      case 'task.started':
        this.#startTask(record);
        break;
      case 'task.completed':
        this.#completeTask(record);
        break;
      case 'files.protected':
        for (const subject of record.files) this.#note({ kind: 'put back', subject });
        break;
      case 'loop.detected':
        // The counter rises once for a loop, however often that is detected.
        if (this.#loops >= (this.counters?.loops ?? 0)) break;
        this.#loops++;
        this.#note({
          kind: 'loop',
          subject: record.callId && this.#lastCall,
          reason: record.message,
        });
        break;
      case 'session.restarted':
        this.#note({ kind: 'restart', reason: record.reason });
        break;
      case 'request.retried':
        this.retryMs += record.delayMs;
        this.#note({ kind: 'retry', reason: record.reason });
        break;
      case 'context.compacted':
        this.#note({ kind: 'compaction' });
        break;
      case 'notice.raised':
        if (record.level === 'warning') this.#warn(record.message);
        break;
      case 'error.occurred':
        this.#warn(record.message);
        break;
      case 'run.completed':
        // An ending's error is told as the ending.
        this.warnings.delete(oneLine(record.message, 2 * WIDTH));
        if (record.reason === 'done' || record.reason === 'blocked') this.#pass++;
        break;
    }
  }

  #finishCall(result: AgentEvent<'tool.completed' | 'tool.failed'>): void {
    const { tool, callId, summary, output } = result;
    const subject = this.calls.get(callId)?.subject ?? '';
    const failure = result.type === 'tool.failed' ? result : undefined;
    this.calls.delete(callId);
    this.#lastCall = `${tool} ${subject}`;
    this.toolMs += result.durationMs;

    // A log of release 0.1.0 has no mode and marks no denial: a call is skipped for that or for a loop.
    const wasSkipped = !this.mode && failure?.reason === 'skipped' && !/ a loop$/.test(summary);
    if (failure?.denied || wasSkipped) {
      // The sandbox's warning says the same as the result, and has room for the remedy.
      const refusal = failure?.reason === 'error' ? this.#refusals.shift() : undefined;
      if (refusal) this.warnings.delete(refusal);
      this.#note({ kind: 'denied', subject: this.#lastCall, reason: refusal ?? summary });
    }
    // Only the check's call has its output.
    if (callId.startsWith('until-') && failure?.reason !== 'interrupted') {
      const [step, run] = [this.step, this.#runs.open];
      this.check = { command: subject, passed: !failure, step, run, failure: failure && output };
      this.#note({ kind: failure ? 'failed' : 'passed', subject });
    }
  }

  /** A command that passed does not count if it changed protected files. */
  #overruleCheck({ command, passed }: Check): void {
    const { step } = this;
    this.check = { ...this.check, command, passed, step, run: this.#runs.open };
    const noted = this.incidents.findLast((it) => it.kind === 'passed' && it.step === step);
    if (noted && !passed) noted.kind = 'failed';
  }

  #startTask({ number, title }: Pick<Attempt, 'number' | 'title'>): Attempt {
    const attempt = { number, title, pass: this.#pass, from: this.position };
    this.attempts.push(attempt);
    return attempt;
  }

  #completeTask(outcome: AgentEvent<'task.completed'>): void {
    const last = this.attempts.at(-1);
    const attempt = last?.number === outcome.number ? last : this.#startTask(outcome);
    const failure = outcome.check?.passed === false ? this.check?.failure : undefined;
    Object.assign(attempt, { outcome, failure, to: this.position });
  }

  /** Each task of a list begins by emptying the plan. */
  #setPlan(steps: PlanItem[]): void {
    const task = this.attempts.at(-1);
    if (!task || task.outcome) this.plan = steps.length > 0 ? { steps } : undefined;
    else if (steps.length > 0) this.plan = { steps: (task.plan = steps), task: task.number };
  }

  #note({ reason, ...incident }: Omit<Incident, keyof Position>): void {
    this.incidents.push({
      ...this.position,
      ...incident,
      reason: reason && oneLine(reason, 2 * WIDTH),
    });
  }

  #warn(message: string): void {
    const line = oneLine(message, 2 * WIDTH);
    this.warnings.set(line, (this.warnings.get(line) ?? 0) + 1);
    if (line.startsWith(REFUSED)) this.#refusals.push(line);
  }
}

/** A task of a list comes as a message too, in Longhaul's words. */
const isUsers = ({ id, source }: AgentEvent<'message.added' | 'message.queued'>) =>
  (source === 'direct' || source === 'commander') && !id.startsWith('task-');
