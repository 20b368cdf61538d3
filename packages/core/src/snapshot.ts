import type { AgentEvent, ContextReading, Counters, Phase, SessionInfo } from './events.js';

export interface AgentSnapshot {
  session: Partial<SessionInfo>;
  phase: Phase;
  /** True from a run's first activity to its `run.completed`, pauses included. */
  running: boolean;
  /** Steps begun in this run, and the most that it may take. */
  step: number;
  maxSteps: number;
  /** `step` over `maxSteps`, from 0 to 1. */
  progress: number;
  currentTool: string | null;
  counters: Counters;
  context: ContextReading | null;
}

export const INITIAL: AgentSnapshot = {
  session: {},
  phase: 'idle',
  running: false,
  step: 0,
  maxSteps: 0,
  progress: 0,
  currentTool: null,
  counters: {
    session: 1,
    turns: 0,
    steps: 0,
    toolCalls: 0,
    compactions: 0,
    loops: 0,
    inputTokens: 0,
    cachedTokens: 0,
    outputTokens: 0,
  },
  context: null,
};

/** Pure. Returns the same object for an event that has no bearing on the state. */
export function reduce(state: AgentSnapshot, event: AgentEvent): AgentSnapshot {
  switch (event.type) {
    case 'session.created':
      return { ...INITIAL, session: payload(event) };
    case 'session.updated': {
      const { files, ...changes } = payload(event);
      const session = { ...state.session, ...changes };
      return {
        ...state,
        session,
        context: changes.contextWindow ? inWindow(state.context, session) : state.context,
      };
    }
    case 'phase.changed': {
      // Pausing an idle agent does not start a run.
      const running = event.phase === 'paused' ? state.running : event.phase !== 'idle';
      return { ...state, phase: event.phase, running };
    }
    case 'step.started':
      return { ...state, running: true };
    case 'progress.updated': {
      const progress = event.max > 0 ? Math.min(1, event.current / event.max) : 0;
      return { ...state, step: event.current, maxSteps: event.max, progress };
    }
    case 'tool.started':
      return { ...state, currentTool: event.tool };
    case 'tool.completed':
    case 'tool.failed':
      return { ...state, currentTool: null };
    case 'counters.updated':
      return { ...state, counters: payload(event) };
    case 'context.pressure': {
      const { step, ...context } = payload(event);
      return { ...state, context };
    }
    case 'run.completed': {
      const isMet = state.session.goal && event.reason === 'done';
      const session = isMet ? { ...state.session, goal: '' } : state.session;
      return { ...state, session, phase: 'idle', running: false, currentTool: null };
    }
    default:
      return state;
  }
}

/** A reading against another model's window, which the next step would be late to give. */
function inWindow(
  reading: ContextReading | null,
  { contextWindow, warningAt = 1, criticalAt = 1 }: Partial<SessionInfo>,
): ContextReading | null {
  if (!reading || !contextWindow || contextWindow === reading.contextWindow) return reading;
  const used = reading.tokens / contextWindow;
  const level = used >= criticalAt ? 'critical' : used >= warningAt ? 'warning' : 'none';
  return { ...reading, contextWindow, level, exact: false };
}

function payload<E extends AgentEvent>(event: E): Omit<E, 'type' | 'timestamp'> {
  const { type, timestamp, ...rest } = event;
  return rest;
}
