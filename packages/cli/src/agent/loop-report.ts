import type { LoopVerdict } from '@longhaul/loopguard';
import type { Session } from '../session/session.js';

export const isAlarm = ({ status }: LoopVerdict) => status === 'likely' || status === 'confirmed';

/** Publishes the guard's verdicts, and counts a loop once however long it goes on. */
export class LoopReporter {
  readonly #session: Session;
  #alarmed = false;

  constructor(session: Session) {
    this.#session = session;
  }

  report(verdict: LoopVerdict, at: { step: number; callId?: string }): void {
    if (isAlarm(verdict) && !this.#alarmed) this.#session.count({ loops: 1 });
    this.#alarmed = isAlarm(verdict);
    const { status, kind } = verdict;
    if (status === 'none' || kind === null) return;
    this.#session.record({ type: 'loop.detected', ...at, ...verdict, status, kind });
  }
}
