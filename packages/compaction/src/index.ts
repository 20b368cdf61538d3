export type { CallEffects, CallInfo, EffectsOf } from './calls/effects.js';
export { countRequest, type CountedRequest } from './count/request.js';
export { countTokens } from './count/tokens.js';
export { selectPromptSource } from './history/sources.js';
export { extractLatestToolLoop } from './history/steps.js';
export type { Message, MessageSource, Tool } from './messages.js';
export type { CompactorOptions, Strategy } from './options.js';
export { recall } from './recall/recall.js';
export { searchHistory, type SearchHit, type SearchOptions } from './recall/search.js';
export { recallTool, runRecallTool } from './recall/tool.js';
export type {
  Compaction,
  CompactOptions,
  Description,
  Prepared,
  PrepareOptions,
} from './results.js';
export { SessionCompactor } from './session-compactor.js';
export type { CompactorState } from './state.js';
export type { Summarize, SummaryReply, SummaryRequest } from './summary/summarize.js';
export type { UsageReport } from './window/calibration.js';
export { ContextOverflowError } from './window/context-overflow-error.js';
export type { Level } from './window/limits.js';
export { isOverflow } from './window/overflow.js';
