import type { AgentEvent, AgentSnapshot, AgentState } from '@longhaul/core';
import { SizeHistory } from './context/size-history.js';
import { ActivityLog } from './log/activity-log.js';
import { LogView } from './log/log-view.js';

/** All that the dashboard knows of one session. The next `session.created` replaces it. */
export class Session {
  readonly log = new ActivityLog();
  readonly view = new LogView(this.log.entries);
  readonly sizes = new SizeHistory();
  readonly queued: Map<string, AgentEvent<'message.queued'>> = new Map();
  summary: string | undefined;
  /** True from asking for a pause until the agent has paused. */
  pausing = false;
  readonly #agent: AgentState;
  #runStartedAt: number | undefined;
  #lastRunMs: number | undefined;

  constructor(agent: AgentState) {
    this.#agent = agent;
  }

  get state(): AgentSnapshot {
    return this.#agent.get();
  }

  /** The age of this run, or the length of the last one. */
  elapsed(now: number): number | undefined {
    return this.#runStartedAt === undefined ? this.#lastRunMs : now - this.#runStartedAt;
  }

  apply(event: AgentEvent): void {
    this.log.apply(event);
    this.sizes.apply(event);
    this.#runStartedAt = this.state.running ? (this.#runStartedAt ?? event.timestamp) : undefined;
    if (this.state.phase === 'paused') this.pausing = false;
    switch (event.type) {
      case 'message.queued':
        if (event.withdrawn) this.queued.delete(event.id);
        else this.queued.set(event.id, event);
        break;
      case 'message.added':
        this.queued.delete(event.id);
        break;
      case 'context.compacted':
        this.summary = event.summary;
        break;
      case 'run.completed':
        this.pausing = false;
        this.#lastRunMs = event.report.durationMs;
        break;
    }
  }
}
