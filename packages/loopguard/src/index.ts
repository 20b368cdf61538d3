export type { ToolCall, ToolResult } from './call.js';

export { DoomLoopDetector, type RecentCall } from './detector/detector.js';
export type { ToolPolicy } from './detector/fingerprint/index.js';
export type { DetectorOptions } from './detector/options.js';
export type { DetectorState } from './detector/state.js';
export type { LoopKind, LoopStatus, LoopVerdict } from './detector/verdict.js';

export type { AfterDecision, BeforeDecision } from './guard/decision.js';
export { LoopGuard, type LoopGuardOptions } from './guard/loop-guard.js';
export type { GuardState } from './guard/state.js';

export {
  PermissionManager,
  type PermissionAction,
  type PermissionManagerOptions,
  type PermissionState,
  type PermissionVerdict,
  type RememberedAnswer,
  type ToolPermission,
} from './permissions/manager.js';

export { ConsolePermissionPromptHandler, type ConsolePromptOptions } from './prompt/console.js';
export type {
  PermissionAnswer,
  PermissionPromptHandler,
  PermissionRequest,
} from './prompt/handler.js';
