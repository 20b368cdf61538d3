import {
  DoomLoopDetector,
  LoopGuard,
  PermissionManager,
  type GuardState,
  type LoopGuardOptions,
} from '@longhaul/loopguard';
import { join } from 'node:path';
import type { Session } from '../../session/session.js';
import type { Setup } from './setup.js';

export function createPermissions({ config, cwd }: Setup, session: Session): PermissionManager {
  return new PermissionManager({
    ...config.permissions,
    workspace: cwd,
    readable: [join(session.stored.dir, 'outputs')],
    // `broadcast` exists only under --swarm, which is the user's consent to it.
    tools: { recall: { default: 'allow' }, broadcast: { default: 'allow' } },
  });
}

/** A search outside the workspace was approved as a whole; what is protected in it still is. */
export function maySearch(permissions: PermissionManager, path: string): boolean {
  const { action, rule } = permissions.check({ tool: 'read_file', args: { path } });
  return action === 'allow' || rule === 'default:outside-workspace';
}

export function createGuard(
  { config: { behavior } }: Setup,
  session: Session,
  options: Pick<LoopGuardOptions, 'permissions' | 'prompt' | 'promptForLoops'>,
): LoopGuard {
  return new LoopGuard({
    ...options,
    detector: new DoomLoopDetector({
      threshold: behavior.doom_loop_threshold,
      windowSize: behavior.doom_loop_window_size,
    }),
    cooldownMs: behavior.doom_loop_cooldown_ms,
    state: session.state.guard as GuardState | undefined,
  });
}
