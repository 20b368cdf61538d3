import type {
  AgentEvent,
  AgentSnapshot,
  AgentState,
  PlanItem,
  ReactiveState,
  TaskItem,
} from '@longhaul/core';
import { SizeHistory, type Sample } from './context/size-history.js';
import { ActivityLog } from './log/activity-log.js';
import { LogView, type Viewport } from './log/log-view.js';

/** What events say of a session beyond its log and core's `AgentState`. */
export interface SessionFacts {
  queued: readonly AgentEvent<'message.queued'>[];
  summary?: string;
  plan: readonly PlanItem[];
  tasks: readonly TaskItem[];
  /** Those that run in the background now. */
  processes: readonly AgentEvent<'process.started'>[];
  /** True from asking for a pause until the agent has paused. */
  pausing: boolean;
  runStartedAt?: number;
  lastRunMs?: number;
}

export const NO_FACTS: SessionFacts = {
  queued: [],
  plan: [],
  tasks: [],
  processes: [],
  pausing: false,
};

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
    if (event.type === 'notice.raised' && event.format === 'markdown') this.view.toStartOfLast();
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

function factsFrom(event: AgentEvent, facts: SessionFacts): Partial<SessionFacts> | undefined {
  const { queued, plan, processes } = facts;
  switch (event.type) {
    case 'message.queued':
    case 'message.added': {
      const others = queued.filter(({ id }) => id !== event.id);
      const waits = event.type === 'message.queued' && !event.withdrawn;
      // A finished plan stays in sight until there is new work.
      const isOver =
        event.source === 'direct' && plan.every(({ status }) => status === 'completed');
      return { queued: waits ? [...others, event] : others, plan: isOver ? [] : plan };
    }
    case 'plan.updated':
      return { plan: event.plan };
    case 'tasks.updated':
      return { tasks: event.tasks };
    case 'process.started':
      return { processes: [...processes, event] };
    case 'process.ended':
      return { processes: processes.filter(({ id }) => id !== event.id) };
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
