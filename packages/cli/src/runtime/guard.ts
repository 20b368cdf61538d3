import {
  DoomLoopDetector,
  LoopGuard,
  PermissionManager,
  type GuardState,
  type LoopGuardOptions,
  type ToolPermission,
} from '@longhaul/loopguard';
import { join } from 'node:path';
import { Guard } from '../agent/guard.js';
import type { Session } from '../session/session.js';
import type { Tool } from '../tools/tool.js';
import type { Setup } from './setup.js';

export function createPermissions(
  { config, cwd }: Setup,
  session: Session,
  tools: Tool[],
): PermissionManager {
  const declared = tools.map(({ definition, access }): [string, ToolPermission] => [
    definition.function.name,
    access === 'none' ? { default: 'allow' } : { access },
  ]);
  return new PermissionManager({
    ...config.permissions,
    workspace: cwd,
    readable: [join(session.stored.dir, 'outputs')],
    tools: Object.fromEntries(declared),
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
): Guard {
  const create = (state: unknown) =>
    new LoopGuard({
      ...options,
      detector: new DoomLoopDetector({
        threshold: behavior.doom_loop_threshold,
        windowSize: behavior.doom_loop_window_size,
      }),
      cooldownMs: behavior.doom_loop_cooldown_ms,
      now: session.clock.now,
      state: state as GuardState | undefined,
    });
  return new Guard(session, session.restore('guard.saved', create));
}
