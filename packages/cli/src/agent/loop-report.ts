import type { LoopVerdict } from '@longhaul/loopguard';
import type { Session } from '../session/session.js';

/** Publishes the guard's verdicts, and counts a loop once however long it goes on. */
export class LoopReporter {
  readonly #session: Session;
  #alarmed = false;

  constructor(session: Session) {
    this.#session = session;
  }

  report({ status, kind, ...verdict }: LoopVerdict, at: { step: number; callId?: string }): void {
    const isAlarm = status === 'likely' || status === 'confirmed';
    if (isAlarm && !this.#alarmed) this.#session.count({ loops: 1 });
    this.#alarmed = isAlarm;
    if (status === 'none' || kind === null) return;
    this.#session.record({ type: 'loop.detected', ...at, status, kind, ...verdict });
  }
}
