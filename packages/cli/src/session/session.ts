import type { AgentEvent, Counters, EventBus, EventDraft, Phase } from '@longhaul/core';
import { codeOf, messageOf, stateError } from '../base/errors.js';
import { Inbox } from './inbox.js';
import { lock } from './lock.js';
import { LogWriter } from './log-writer.js';
import { isEvent, type LogRecord, type PrivateRecord } from './records.js';
import { SessionState } from './state.js';
import type { StoredSession } from './store.js';

export interface SessionOptions {
  bus: EventBus;
  now: () => number;
  /** Takes keys out of a text. Every record passes through it. */
  redact: (text: string) => string;
  /** Whether other agents' broadcasts should reach this session. */
  swarm: boolean;
}

/** A session open for writing. All that happens is recorded here: logged, applied, published. */
export class Session {
  readonly stored: StoredSession;
  readonly state: SessionState;
  readonly inbox: Inbox;
  /** The numbers of the log's lines that could not be read. */
  readonly damagedLines: number[] = [];
  readonly #options: SessionOptions;
  readonly #log: LogWriter;
  readonly #unlock: () => void;
  /** Why the log can no longer be written. What it holds up to then is whole. */
  failure?: string;

  static async open(stored: StoredSession, options: SessionOptions): Promise<Session> {
    let unlock: (() => void) | undefined;
    try {
      unlock = await lock(stored.dir, stored.id, options.swarm);
      return new Session(stored, options, unlock);
    } catch (error) {
      unlock?.();
      throw codeOf(error) ? stateError(`open session ${stored.id}`, error) : error;
    }
  }

  private constructor(stored: StoredSession, options: SessionOptions, unlock: () => void) {
    this.stored = stored;
    this.#options = options;
    this.#unlock = unlock;
    // First, as it drops stale commands: a pause that is sent while a long log is read must count.
    this.inbox = new Inbox(stored.dir);
    this.state = SessionState.read(stored.log, (line) => this.damagedLines.push(line));
    this.#log = new LogWriter(stored.log, options.now);
  }

  /** Never throws: a failed write sets `failure`, and the screen still gets its events. */
  record(draft: EventDraft | PrivateRecord): void {
    const line = this.#serialize(draft);
    // Parsed back, so that a live run sees exactly what a resume will.
    const record = JSON.parse(line) as LogRecord;
    this.#write(line);
    this.state.apply(record);
    if (isEvent(record)) this.#options.bus.publish(record);
  }

  /** For the screen alone: a later record holds the whole text. */
  stream(draft: EventDraft<'text.delta' | 'tool.output'>): void {
    this.#options.bus.publish(JSON.parse(this.#serialize(draft)) as AgentEvent);
  }

  notice(level: 'info' | 'warning', message: string): void {
    this.record({ type: 'notice.raised', level, message });
  }

  enter(phase: Phase): void {
    if (phase !== this.state.phase) this.record({ type: 'phase.changed', phase });
  }

  count(additions: Partial<Counters>): void {
    const counters = { ...this.state.counters };
    for (const name of Object.keys(additions) as (keyof Counters)[]) {
      const amount = additions[name];
      if (amount !== undefined) counters[name] = (counters[name] ?? 0) + amount;
    }
    this.record({ type: 'counters.updated', ...counters });
  }

  close(): void {
    this.inbox.close();
    this.#log.close();
    this.#unlock();
  }

  #serialize({ type, ...rest }: EventDraft | PrivateRecord): string {
    return this.#options.redact(JSON.stringify({ type, timestamp: this.#options.now(), ...rest }));
  }

  #write(line: string): void {
    if (this.failure) return;
    try {
      this.#log.append(line);
    } catch (error) {
      this.failure =
        `Cannot write the session log ${this.stored.log} (${messageOf(error)}). ` +
        'Every finished step is kept: make room on the disk, then resume.';
    }
  }
}
