import type { EventDraft, RunControl } from '@longhaul/core';
import { parseDuration } from '../base/duration.js';
import { LONGEST_TIMER_MS } from '../model/retry.js';
import { messageOf } from '../base/errors.js';
import { Budget, outOfTime } from './budget.js';
import { abandonCalls } from './calls.js';
import { ChangedFiles } from './changed-files.js';
import { failed, halted, type Ending } from './ending.js';
import { loop } from './loop.js';
import { LoopReporter } from './loop-report.js';
import { Nudger } from './nudger.js';
import type { Parts } from './parts.js';

export type Exclusively = <T>(work: () => Promise<T>) => Promise<T>;

/** One stretch of work, from a message to `run.completed`, and what it keeps track of meanwhile. */
export class Run {
  readonly budget: Budget;
  readonly nudger: Nudger;
  readonly files: ChangedFiles;
  readonly loops: LoopReporter;
  restarts = 0;
  readonly #warned = new Set<string>();

  constructor(
    readonly parts: Parts,
    readonly control: RunControl,
    /** Keeps the user's chores, such as `/compact`, out of the middle of a step. */
    readonly exclusively: Exclusively,
  ) {
    this.budget = new Budget(parts);
    this.nudger = new Nudger(parts);
    this.files = new ChangedFiles(parts.workspace);
    this.loops = new LoopReporter(parts.session);
  }

  get signal(): AbortSignal {
    return this.control.signal;
  }

  warnOnce(topic: string, message: string): void {
    if (!this.#warned.has(topic)) this.parts.session.notice('warning', message);
    this.#warned.add(topic);
  }

  /** Never rejects, and always leaves a history that can be resumed. */
  async complete(): Promise<EventDraft<'run.completed'>> {
    const { session, guard, now } = this.parts;
    const startedAt = now();
    const timer = this.#limitTime();
    // A stop may surface as a rejection, from whatever was waiting on the signal.
    const ending = await loop(this).catch(
      (error: unknown) => halted(session, this.signal) ?? failed(messageOf(error)),
    );
    clearTimeout(timer);

    abandonCalls(session, 'Interrupted: the run ended before this call had a result.');
    // A learnt window in which nothing fits must not outlive the server that taught it.
    if (ending.reason !== 'error') {
      session.record({ type: 'compactor.saved', state: this.parts.compactor.toJSON() });
    }
    session.record({ type: 'guard.saved', state: guard.toJSON() });
    const filesChanged = await this.files.list();
    const { reason, message }: Ending = session.failure ? failed(session.failure) : ending;
    if (reason === 'error') session.record({ type: 'error.occurred', message });

    const report = { ...this.budget.spent(), filesChanged, durationMs: now() - startedAt };
    return {
      type: 'run.completed',
      reason,
      message,
      answer: session.state.stop?.text ?? '',
      report,
    };
  }

  /** Unlike the other limits, time runs out in the middle of a tool or a wait. */
  #limitTime(): NodeJS.Timeout | undefined {
    const { max_time } = this.parts.behavior;
    if (!max_time) return undefined;
    const ms = Math.min(parseDuration(max_time), LONGEST_TIMER_MS);
    return setTimeout(() => this.control.stop(outOfTime(max_time)), ms);
  }
}
