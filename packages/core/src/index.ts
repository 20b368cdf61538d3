export { AgentState } from './agent-state.js';
export type { AgentCommand } from './commands.js';
export { EventBus, type EventBusOptions } from './event-bus.js';
export type {
  AgentEvent,
  Check,
  Commit,
  ContextReading,
  Counters,
  CustomCommand,
  Effort,
  EndReason,
  EventDraft,
  EventType,
  FileDiff,
  ImageFacts,
  Menu,
  MessageSource,
  Mode,
  PermissionChoice,
  Phase,
  PlanItem,
  RunReport,
  RunSummary,
  SessionInfo,
  TaskItem,
  Usage,
} from './events.js';
export { ReactiveState, type StateChange, type StateOptions } from './reactive-state.js';
export { RunControl } from './run-control.js';
export type { AgentSnapshot } from './snapshot.js';
export { StateRegistry } from './state-registry.js';
