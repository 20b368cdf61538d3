import type {
  AgentEvent,
  Counters,
  Effort,
  ImageFacts,
  Mode,
  PermissionChoice,
  Phase,
} from '@longhaul/core';
import { dirname } from 'node:path';
import type { Message, ToolCall } from '../base/messages.js';
import { imagePart } from './images.js';
import { lineAt, type Span } from './lines.js';
import { parseRecord, placedRecords } from './log-reader.js';
import type { Cut, LogRecord } from './records.js';
import { Shelf } from './shelf.js';

type QueuedMessage = Pick<AgentEvent<'message.queued'>, 'id' | 'text' | 'source'>;

const LASTING_CHOICES: PermissionChoice[] = ['always', 'deny-always', 'continue'];

const LOST = '[What stood here was lost from the session log.]';
const MAX_LOST = 50;

/** A reply with no calls: the model has had its say. */
export interface Stop {
  text: string;
  cut?: Cut;
}

/** All that follows from a log. Live or on a resume, it is built by the same `apply`. */
export class SessionState {
  /** The whole conversation. It only grows, except that the system prompt can be renewed. */
  readonly history: Message[] = [{ role: 'system', content: '' }];
  /** The results in it that are errors or refusals, by index. */
  readonly failures = new Set<number>();
  readonly queue = new Map<string, QueuedMessage>();
  /** Every message ever queued, so that none is taken from the inbox twice. */
  readonly messageIds = new Set<string>();
  /** The index of the first message that the prompt may hold, besides the system prompt. */
  contextStart = 0;
  /** How each task of a list has ended, in order. */
  readonly outcomes: AgentEvent<'task.completed'>[] = [];
  /** The calls of the latest reply that have no result yet, in order. */
  openCalls: ToolCall[] = [];
  /** Set while the model has nothing to answer. */
  stop?: Stop;
  /** The id of a permission request that has no answer yet. */
  openQuestion?: string;
  phase: Phase = 'idle';
  step = 0;
  /** The `--until` command. It holds across resumes until it has passed, and for a list always. */
  goal?: string;
  model?: string;
  mode?: Mode;
  effort?: Effort;
  /** The effort that the user has switched to. It stays with the session. */
  chosenEffort?: Effort;
  /** How many messages the log shows to be missing. Each has a stand-in. */
  lostMessages = 0;
  /** An answer that outlasts its call is in no saved state yet. */
  hasUnsavedAnswer = false;
  counters: Counters = {
    session: 1,
    turns: 0,
    steps: 0,
    toolCalls: 0,
    compactions: 0,
    loops: 0,
    inputTokens: 0,
    cachedTokens: 0,
    outputTokens: 0,
  };

  readonly #latest = new Map<string, LogRecord>();

  readonly #shelf = new Shelf((span) => this.#messageAt(span));

  /** `log` is the file that the records are from, beside which the session's images are. */
  constructor(private readonly log = '') {}

  static read(path: string, onDamage?: (line: number) => void): SessionState {
    const state = new SessionState(path);
    for (const [record, span] of placedRecords(path, onDamage)) state.apply(record, span);
    return state;
  }

  get hasTask(): boolean {
    return this.queue.size > 0 || this.history.length > 1 || this.#hasList;
  }

  get #hasList(): boolean {
    return this.latest('terms.set')?.tasks !== undefined;
  }

  /** The last record of a type. A feature whose records each hold its whole state needs no more. */
  latest<Type extends LogRecord['type']>(type: Type) {
    return this.#latest.get(type) as Extract<LogRecord, { type: Type }> | undefined;
  }

  /** Given where the record is in the log, a long reply or result is left there. */
  apply(record: LogRecord, span?: Span): void {
    this.#latest.set(record.type, record);
    switch (record.type) {
      case 'history.system':
        this.history[0] = { role: 'system', content: record.content };
        break;
      case 'message.queued':
        this.messageIds.add(record.id);
        if (record.withdrawn) this.queue.delete(record.id);
        else this.queue.set(record.id, { id: record.id, text: record.text, source: record.source });
        break;
      case 'message.added':
        this.#mendLoss();
        this.#deliver(record);
        break;
      case 'history.cleared':
        this.contextStart = this.history.length;
        this.#latest.delete('budget.told');
        break;
      case 'task.completed':
        this.outcomes.push(record);
        break;
      case 'history.note':
        this.history.push({
          role: 'user',
          content: this.#contentOf(record.content, record.images),
          source: 'nudge',
        });
        break;
      case 'history.reply': {
        const { message, cut, position } = record;
        this.#mendLoss(position);
        const text = message.content?.trim() ?? '';
        this.openCalls = [...(message.tool_calls ?? [])];
        this.stop = this.openCalls.length > 0 ? undefined : { text, cut };
        // Providers refuse an assistant message that holds nothing.
        if (text || !this.stop) this.#add(message, span);
        break;
      }
      case 'tool.completed':
      case 'tool.failed':
        // A result with no open call is that of the user's own command or of the goal's check.
        if (!this.openCalls.some((call) => call.id === record.callId)) break;
        this.openCalls = this.openCalls.filter((call) => call.id !== record.callId);
        if (record.type === 'tool.failed') this.failures.add(this.history.length);
        this.#add(this.#resultOf(record), span);
        break;
      case 'permission.requested':
        this.openQuestion = record.id;
        break;
      case 'permission.answered':
        this.openQuestion = undefined;
        this.hasUnsavedAnswer ||= LASTING_CHOICES.includes(record.choice);
        break;
      case 'phase.changed':
        this.phase = record.phase;
        break;
      case 'step.started':
        this.step = record.step;
        break;
      case 'counters.updated': {
        const { type, timestamp, ...counters } = record;
        this.counters = counters;
        break;
      }
      case 'session.created':
      case 'session.updated':
        this.model = record.model ?? this.model;
        this.mode = record.mode ?? this.mode;
        // A record that names the model says all that it runs on.
        if (record.model) this.effort = record.effort;
        else if (record.effort) this.effort = this.chosenEffort = record.effort;
        break;
      case 'goal.set':
        this.goal = record.command;
        break;
      case 'run.completed':
        if (record.reason === 'done' && !this.#hasList) this.goal = undefined;
        break;
      case 'guard.saved':
        this.hasUnsavedAnswer = false;
        break;
    }
  }

  #deliver({ id, text: content, source }: QueuedMessage): void {
    this.queue.delete(id);
    this.history.push({ role: 'user', content, source });
    this.stop = undefined;
  }

  /**
   * Stands in for messages whose lines are lost or damaged. Every call keeps a result, and every
   * later message its place, by which a saved compaction and `recall` know it.
   */
  #mendLoss(position = 0): void {
    const { length } = this.history;
    for (const { id } of this.openCalls.splice(0)) {
      this.history.push({ role: 'tool', tool_call_id: id, content: LOST });
    }
    // A position that is far out is itself the damage.
    while (this.history.length < position && position - length <= MAX_LOST) {
      const [queued] = this.queue.values();
      if (queued) this.#deliver(queued);
      else this.history.push({ role: 'user', content: LOST, source: 'nudge' });
    }
    this.lostMessages += this.history.length - length;
  }

  #add(message: Message, span?: Span): void {
    this.history.push(span ? this.#shelf.put(message, span) : message);
  }

  #resultOf(record: AgentEvent<'tool.completed' | 'tool.failed'>): Message {
    const { callId, output: text } = record;
    const images = record.type === 'tool.completed' ? record.images : [];
    return { role: 'tool', tool_call_id: callId, content: this.#contentOf(text, images) };
  }

  #messageAt(span: Span): Message {
    const record = parseRecord(lineAt(this.log, span));
    if (record?.type === 'history.reply') return record.message;
    if (record?.type === 'tool.completed' || record?.type === 'tool.failed')
      return this.#resultOf(record);
    throw new Error(
      `The session log ${this.log} has been changed while it was in use. Resume the session.`,
    );
  }

  #contentOf(text: string, images: ImageFacts[] = []) {
    const parts = images.map((image) => imagePart(dirname(this.log), image));
    return parts.length > 0 ? [{ type: 'text' as const, text }, ...parts] : text;
  }
}
