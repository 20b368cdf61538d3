import type { AgentEvent, AgentSnapshot, AgentState, ReactiveState } from '@longhaul/core';
import { SizeHistory, type Sample } from './context/size-history.js';
import { ActivityLog } from './log/activity-log.js';
import { LogView, type Viewport } from './log/log-view.js';

/** What events say of a session beyond its log and core's `AgentState`. */
export interface SessionFacts {
  queued: readonly AgentEvent<'message.queued'>[];
  summary?: string;
  /** True from asking for a pause until the agent has paused. */
  pausing: boolean;
  runStartedAt?: number;
  lastRunMs?: number;
}

export const NO_FACTS: SessionFacts = { queued: [], pausing: false };

interface SessionStates {
  session: ReactiveState<SessionFacts>;
  logRevision: ReactiveState<number>;
  latestSize: ReactiveState<Sample | undefined>;
  viewport: ReactiveState<Viewport>;
}

/** All that the dashboard knows of one session. The next `session.created` replaces it. */
export class Session {
  readonly log: ActivityLog;
  readonly view: LogView;
  readonly sizes: SizeHistory;
  readonly #agent: AgentState;
  readonly #facts: ReactiveState<SessionFacts>;

  constructor(agent: AgentState, states: SessionStates) {
    this.#agent = agent;
    this.#facts = states.session;
    this.#facts.set(NO_FACTS);
    this.log = new ActivityLog(states.logRevision);
    this.view = new LogView(this.log.entries, states.viewport);
    this.sizes = new SizeHistory(states.latestSize);
  }

  get state(): AgentSnapshot {
    return this.#agent.get();
  }

  get facts(): SessionFacts {
    return this.#facts.get();
  }

  /** The age of this run, or the length of the last one. */
  elapsed(now: number): number | undefined {
    const { runStartedAt, lastRunMs } = this.facts;
    return runStartedAt === undefined ? lastRunMs : now - runStartedAt;
  }

  apply(event: AgentEvent): void {
    this.log.apply(event);
    this.sizes.apply(event);
    const { running } = this.state;
    const runStartedAt = running ? (this.facts.runStartedAt ?? event.timestamp) : undefined;
    if (runStartedAt !== this.facts.runStartedAt) this.update({ runStartedAt });
    const changes = factsFrom(event, this.facts);
    if (changes) this.update(changes);
  }

  update(changes: Partial<SessionFacts>): void {
    this.#facts.set({ ...this.facts, ...changes });
  }
}

function factsFrom(event: AgentEvent, { queued }: SessionFacts): Partial<SessionFacts> | undefined {
  switch (event.type) {
    case 'message.queued':
    case 'message.added': {
      const others = queued.filter(({ id }) => id !== event.id);
      const waits = event.type === 'message.queued' && !event.withdrawn;
      return { queued: waits ? [...others, event] : others };
    }
    case 'context.compacted':
      return { summary: event.summary };
    case 'phase.changed':
      return event.phase === 'paused' ? { pausing: false } : undefined;
    case 'run.completed':
      return { pausing: false, lastRunMs: event.report.durationMs };
    default:
      return undefined;
  }
}
