import type { SessionCompactor } from '@longhaul/compaction';
import type { LoopGuard } from '@longhaul/loopguard';
import type { Behavior } from '../config/schema.js';
import type { Session } from '../session/session.js';
import type { Toolbox } from '../tools/toolbox.js';
import type { Workspace } from '../workspace/workspace.js';
import type { MeteredModel } from './metered-model.js';

/** What an agent is made of. `commands/` wires them together; nothing here makes its own. */
export interface Parts {
  readonly session: Session;
  readonly workspace: Workspace;
  readonly tools: Toolbox;
  readonly guard: LoopGuard;
  readonly behavior: Behavior;
  readonly now: () => number;
  /** Reads AGENTS.md afresh. */
  readonly systemPrompt: () => string;
  /** These two change together, between steps, when the user picks another model. */
  model: MeteredModel;
  compactor: SessionCompactor;
}
