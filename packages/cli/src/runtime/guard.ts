import {
  DoomLoopDetector,
  LoopGuard,
  type GuardState,
  type LoopGuardOptions,
} from '@longhaul/loopguard';
import { Guard } from '../agent/guard.js';
import type { Session } from '../session/session.js';
import type { Setup } from './setup.js';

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
