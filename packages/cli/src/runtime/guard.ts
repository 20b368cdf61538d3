import {
  DoomLoopDetector,
  LoopGuard,
  type GuardState,
  type LoopGuardOptions,
  type ToolPolicy,
} from '@longhaul/loopguard';
import { Guard } from '../agent/guard.js';
import type { Session } from '../session/session.js';
import type { Tool } from '../tools/tool.js';
import { Fingerprint } from '../workspace/fingerprint.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Setup } from './setup.js';

interface Options extends Pick<LoopGuardOptions, 'permissions' | 'prompt' | 'promptForLoops'> {
  workspace: Workspace;
  tools: Tool[];
}

export function createGuard(
  { config: { behavior } }: Setup,
  session: Session,
  { workspace, tools, ...options }: Options,
): Guard {
  const policies = tools.map((tool) => [tool.definition.function.name, policyOf(tool)] as const);
  const create = (state: unknown) =>
    new LoopGuard({
      ...options,
      detector: new DoomLoopDetector({
        threshold: behavior.doom_loop_threshold,
        windowSize: behavior.doom_loop_window_size,
        tools: Object.fromEntries(policies),
      }),
      cooldownMs: behavior.doom_loop_cooldown_ms,
      now: session.clock.now,
      state: state as GuardState | undefined,
    });
  return new Guard(session, session.restore('guard.saved', create), new Fingerprint(workspace));
}

/** What a tool has not declared, the detector guesses from its arguments. */
function policyOf({ access, files, waits }: Tool): ToolPolicy {
  return { edits: access === 'write' ? files : access === 'read' ? () => [] : undefined, waits };
}
