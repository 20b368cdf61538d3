import type { AgentEvent } from '@longhaul/core';
import type { LogRecord } from '../../../session/records.js';

export interface Run {
  start: number;
  /** Without an ending, its last sign of life. */
  end: number;
  /** How long the runs before it took. */
  offset: number;
  /** The number of its first step, and how many of its steps got a reply. */
  firstStep: number;
  steps: number;
  /** Absent if it is under way, or was killed. */
  ending?: AgentEvent<'run.completed'>;
}

const BEGINNINGS: LogRecord['type'][] = ['message.added', 'step.started', 'task.started'];

/** Divides a log into runs. No record marks a run's start, and none marks a kill. */
export class Runs {
  readonly all: Run[] = [];
  /** The run to which the latest record belongs. */
  open?: Run;
  /** A process has opened the session, and its records are not yet those of a run. */
  #reopened = false;
  #step = 0;

  /** The time worked so far. It stands still between two runs. */
  get elapsed(): number {
    const last = this.all.at(-1);
    return last ? last.offset + last.end - last.start : 0;
  }

  apply(record: LogRecord): void {
    const { type, timestamp } = record;
    if (type === 'run.completed') return this.#complete(record);
    if (BEGINNINGS.includes(type)) this.open ??= this.#begin(timestamp);
    const { open } = this;
    if (!open) return;

    // Only a run's end and the recovery from a kill enter this phase.
    if (type === 'phase.changed' && record.phase === 'idle') this.open = undefined;
    else if (type === 'session.updated' && record.id) this.#reopened = true;
    else if (BEGINNINGS.includes(type)) this.#reopened = false;

    const isAlive = /^(step|task|thought|tool|check|counters|request|permission)\./.test(type);
    if (isAlive && !this.#reopened) open.end = Math.max(open.end, timestamp);
    if (type === 'step.started') this.#step = record.step;
    if (type === 'thought.completed') open.steps++;
  }

  #complete(ending: AgentEvent<'run.completed'>): void {
    const start = ending.timestamp - ending.report.durationMs;
    const last = this.all.at(-1);
    // A resume may find nothing left to do, and end with no beginning.
    const isSame = last && !last.ending && (!this.#reopened || last.end >= start);
    const run = isSame ? last : this.#begin(start);
    run.end = Math.max(run.end, ending.timestamp);
    run.ending = ending;
    this.open = undefined;
  }

  #begin(start: number): Run {
    const run = { start, end: start, offset: this.elapsed, firstStep: this.#step + 1, steps: 0 };
    this.all.push(run);
    return run;
  }
}
