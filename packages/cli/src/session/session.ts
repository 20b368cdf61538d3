import type { Counters, EventBus, EventDraft, ImageFacts, Phase } from '@longhaul/core';
import type { Clock } from '../base/clock.js';
import { codeOf, messageOf, stateError } from '../base/errors.js';
import { plural } from '../base/format.js';
import type { Redactor } from '../base/credentials.js';
import type { Image } from '../base/messages.js';
import { writeImage } from './images.js';
import { Inbox } from './inbox.js';
import { linesFrom, type Span } from './lines.js';
import { lock } from './lock.js';
import { parseRecord } from './log-reader.js';
import { LogWriter } from './log-writer.js';
import { saveOutline } from './outline.js';
import { isEvent, type LogRecord, type PrivateRecord } from './records.js';
import { SessionState } from './state.js';
import type { StoredSession } from './store.js';

interface SessionOptions {
  bus: Pick<EventBus, 'publish'>;
  clock: Clock;
  /** Every record passes through it. */
  redactor: Redactor;
  /** Whether other agents' broadcasts should reach this session. */
  swarm: boolean;
}

type Streamed =
  | Omit<EventDraft<'text.delta'>, 'text'>
  | Omit<EventDraft<'tool.delta'>, 'text'>
  | Omit<EventDraft<'tool.output'>, 'text'>;

/** A session open for writing. All that happens is recorded here: logged, applied, published. */
export class Session {
  readonly stored: StoredSession;
  readonly state: SessionState;
  readonly inbox: Inbox;
  readonly clock: Clock;
  readonly #damagedLines = new Set<number>();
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
    this.clock = options.clock;
    this.#options = options;
    this.#unlock = unlock;
    // First, as it drops stale commands: a pause that is sent while a long log is read must count.
    this.inbox = new Inbox(stored.dir);
    if (stored.header.rebuilt) this.#damagedLines.add(1);
    this.state = SessionState.read(stored.log, (line) => this.#damagedLines.add(line));
    this.#log = new LogWriter(stored.log, options.clock.now);
  }

  /** What could not be read of the log, for the user. */
  get damage(): string | undefined {
    const lines = [...this.#damagedLines].sort((a, b) => a - b);
    if (lines.length > 0) {
      return `Passed over ${plural(lines.length, 'damaged line')} of the log, first line ${lines[0]}.`;
    }
    const lost = this.state.lostMessages;
    return lost > 0 ? `The log has lost ${plural(lost, 'message')}. The rest is used.` : undefined;
  }

  /** Creates something from the latest saved state that it accepts, or else from none. */
  restore<T>(type: 'compactor.saved' | 'guard.saved', create: (state?: unknown) => T): T {
    try {
      return create(this.state.latest(type)?.state);
    } catch {
      let [number, restored] = [0, create()];
      for (const { text } of linesFrom(this.stored.log)) {
        number++;
        const record = parseRecord(text);
        try {
          if (record?.type === type) restored = create(record.state);
        } catch {
          this.#damagedLines.add(number);
        }
      }
      return restored;
    }
  }

  /** Never throws: a failed write sets `failure`, and the screen still gets its events. */
  record(draft: EventDraft | PrivateRecord): void {
    const line = this.#serialize(draft);
    // Parsed back, so that a live run sees exactly what a resume will.
    const record = JSON.parse(line) as LogRecord;
    this.state.apply(record, this.#write(line));
    if (/^(plan|tasks)\.updated$/.test(record.type)) saveOutline(this.stored.dir, this.state);
    if (isEvent(record)) this.#options.bus.publish(record);
  }

  /** An answer for the screen alone. It is not logged. */
  show(draft: EventDraft): void {
    this.#options.bus.publish(JSON.parse(this.#serialize(draft)) as EventDraft);
  }

  /** Text for the screen alone, as it comes: a later record holds the whole. */
  stream(event: Streamed) {
    const { bus, clock, redactor } = this.#options;
    return redactor.stream((text) => bus.publish({ ...event, timestamp: clock.now(), text }));
  }

  redact(text: string): string {
    return this.#options.redactor.redact(text);
  }

  /** Keeps an image for the record that will name it. One that cannot be kept becomes a note in the prompt. */
  storeImage({ data, ...facts }: Image): ImageFacts {
    try {
      if (data) writeImage(this.stored.dir, facts.id, data);
    } catch (error) {
      this.notice('warning', stateError('store an image', error).message);
    }
    return facts;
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
    const timestamp = this.clock.now();
    return this.#options.redactor.redact(JSON.stringify({ type, timestamp, ...rest }));
  }

  #write(line: string): Span | undefined {
    if (this.failure) return undefined;
    try {
      return this.#log.append(line);
    } catch (error) {
      this.failure =
        `Cannot write the session log ${this.stored.log} (${messageOf(error)}). ` +
        'Every finished step is kept: make room on the disk, then resume.';
      return undefined;
    }
  }
}
