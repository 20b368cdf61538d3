import type { AgentEvent, ReactiveState } from '@longhaul/core';
import { isRunning, type Call, type Entry, type Reply } from './entries.js';

const LIVE_CHARS = 16_000;
const ARRIVING_CHARS = 2000;

const callKey = ({ step, callId }: { step: number; callId: string }) => `${step} ${callId}`;

/** Turns a session's events into entries. It draws nothing, so a long replay is cheap. */
export class ActivityLog {
  readonly entries: Entry[] = [];
  /** Where in `entries` the things still under way are. */
  readonly #replies = new Map<Reply['channel'], number>();
  readonly #arriving = new Map<number, number>();
  readonly #calls = new Map<string, number>();
  readonly #processes = new Map<number, string>();
  readonly #revision: ReactiveState<number>;
  readonly #userCommands = new Set<string>();
  #taskAt = -1;

  constructor(revision: ReactiveState<number>) {
    this.#revision = revision;
    revision.set(0);
  }

  /** Says that the user has just asked for this shell command. */
  expectUserCommand(command: string): void {
    this.#userCommands.add(command);
  }

  get hasRunningCall(): boolean {
    return [...this.#calls.values()].some((index) => isRunning(this.entries[index]));
  }

  get hasArrivingCall(): boolean {
    return this.#arriving.size > 0;
  }

  get lastReply(): string | undefined {
    const isText = (entry: Entry): entry is Reply =>
      entry.type === 'reply' && entry.channel === 'text' && entry.text.trim() !== '';
    return this.entries.findLast(isText)?.text;
  }

  apply(event: AgentEvent): void {
    switch (event.type) {
      case 'step.started':
        return this.#endReply();
      case 'tool.delta':
        return this.#extendArriving(event);
      case 'text.delta':
        return this.#setReply(event.channel, (text) => text + event.text);
      case 'thought.completed':
        return this.#settleReplies(event.reasoning, event.text);
      case 'request.retried':
        this.#settleReplies('', '');
        return this.#add(event);
      case 'tool.started':
        return this.#startCall(event);
      case 'tool.output':
        return this.#setCall(callKey(event), ({ live }) => ({
          live: (live + event.text).slice(-LIVE_CHARS),
          end: undefined,
        }));
      case 'permission.requested':
        return this.#setCall(callKey(event), () => ({ asking: true }));
      case 'permission.answered':
        return this.#calls.forEach((_, key) => this.#setCall(key, () => ({ asking: false })));
      case 'tool.completed':
      case 'tool.failed':
        return this.#endCall(event);
      case 'plan.updated':
        return this.#calls.forEach((_, key) => this.#setCall(key, () => ({ plan: event.plan })));
      case 'process.started':
        return void this.#processes.set(event.id, event.command);
      case 'process.ended':
        return this.#add({ ...event, command: this.#processes.get(event.id) ?? '' });
      case 'phase.changed':
        return event.phase === 'idle' ? this.#abandonCalls(event.timestamp) : undefined;
      case 'run.completed':
        return this.#endRun(event);
      case 'notice.raised':
        return event.menu ? undefined : this.#add(event);
      case 'task.started':
        this.#taskAt = this.entries.length;
        return this.#add(event);
      case 'message.added':
        return this.#addMessage(event);
      case 'context.compacted':
      case 'loop.detected':
      case 'task.completed':
      case 'check.completed':
      case 'files.protected':
      case 'session.restarted':
      case 'error.occurred':
        return this.#add(event);
    }
  }

  #add(entry: Entry): void {
    this.#put(this.entries.length, entry);
  }

  /** A task's briefing is long and much the same each time, so it is folded into the task's start. */
  #addMessage(event: AgentEvent<'message.added'>): void {
    const task = this.entries[this.#taskAt];
    if (task?.type !== 'task.started' || event.id !== `task-${task.number}`) this.#add(event);
    else this.#put(this.#taskAt, { ...task, briefing: event.text });
  }

  #put(index: number, entry: Entry): void {
    this.entries[index] = entry;
    this.#revision.update((revision) => revision + 1);
  }

  #setReply(channel: Reply['channel'], change: (text: string) => string): void {
    const index = this.#replies.get(channel) ?? this.entries.length;
    const old = this.entries[index];
    const text = change(old?.type === 'reply' ? old.text : '');
    if (!old && !text.trim()) return;
    this.#put(index, { type: 'reply', channel, text });
    this.#replies.set(channel, index);
  }

  #settleReplies(reasoning: string, text: string): void {
    this.#setReply('reasoning', () => reasoning);
    this.#setReply('text', () => text);
    this.#endReply();
  }

  #extendArriving({ index, tool, text }: AgentEvent<'tool.delta'>): void {
    const at = this.#arriving.get(index) ?? this.entries.length;
    const old = this.entries[at];
    const { head = '', tail = '', length = 0 } = old?.type === 'arriving' ? old : {};
    this.#arriving.set(index, at);
    this.#put(at, {
      type: 'arriving',
      tool,
      head: (head + text).slice(0, ARRIVING_CHARS),
      tail: (tail + text).slice(-ARRIVING_CHARS),
      length: length + text.length,
    });
  }

  /** Calls that were arriving go: those that came whole are about to start. */
  #endReply(): void {
    for (const at of [...this.#arriving.values()].reverse()) {
      this.#put(at, { type: 'reply', channel: 'text', text: '' });
      if (at === this.entries.length - 1) this.entries.pop();
    }
    this.#arriving.clear();
    this.#replies.clear();
  }

  #startCall(start: Call['start']): void {
    const { command } = Object(start.args) as { command?: unknown };
    const byUser = typeof command === 'string' && this.#userCommands.delete(command);
    this.#abandon(callKey(start), start.timestamp);
    this.#calls.set(callKey(start), this.entries.length);
    this.#add({ type: 'call', start, live: '', asking: false, byUser });
  }

  #setCall(key: string, change: (call: Call) => Partial<Call>): void {
    const index = this.#calls.get(key) ?? -1;
    const call = this.entries[index];
    if (call?.type === 'call') this.#put(index, { ...call, ...change(call) });
  }

  #endCall(end: NonNullable<Call['end']>): void {
    const key = callKey(end);
    if (!this.#calls.has(key)) this.#startCall({ ...end, type: 'tool.started', args: undefined });
    this.#setCall(key, () => ({ end, live: '', asking: false }));
    this.#calls.delete(key);
  }

  /** An agent that was killed leaves calls that never end. A late result still has the last word. */
  #abandonCalls(timestamp: number): void {
    for (const key of this.#calls.keys()) this.#abandon(key, timestamp);
  }

  #abandon(key: string, timestamp: number): void {
    this.#setCall(key, ({ start, live }) => {
      const result = { summary: '', output: live, durationMs: 0, timestamp };
      return { end: { ...start, ...result, type: 'tool.failed', reason: 'interrupted' } };
    });
  }

  #endRun(event: AgentEvent<'run.completed'>): void {
    this.#endReply();
    this.#abandonCalls(event.timestamp);
    this.#calls.clear();
    const last = this.entries.at(-1);
    const saidAlready = last && 'message' in last && last.message === event.message;
    this.#add(saidAlready ? { ...event, message: '' } : event);
  }
}
