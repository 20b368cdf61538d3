import { EventBus } from '@longhaul/core';
import type { Flags } from './flags.js';
import { Remote } from '../frontends/dashboard/remote.js';
import { UsageError } from '../base/errors.js';
import { showDashboard } from './wiring/screen.js';
import { withShutdown } from '../frontends/shutdown.js';
import { isLive, projectSessions, userStore } from './targets.js';
import { requireTerminal } from './wiring/terminal.js';

export function watch([id]: string[], flags: Flags): Promise<number> {
  const sessions = id === undefined ? projectSessions(flags) : [userStore().find(id)];
  const session = sessions.find(isLive) ?? sessions[0];
  if (!session) throw new UsageError('This project has no session yet. See `longhaul sessions`.');
  requireTerminal('`longhaul sessions` shows how a run is doing.');

  return withShutdown((shutdown) => {
    const bus = new EventBus();
    return showDashboard(bus, new Remote(session, bus), shutdown);
  });
}
