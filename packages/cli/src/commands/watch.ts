import { reportingBus } from '../runtime/outlet.js';
import type { Flags } from './flags.js';
import { Remote } from '../frontends/dashboard/remote.js';
import { UsageError } from '../base/errors.js';
import { showDashboard } from '../frontends/dashboard/backend.js';
import { withShutdown } from '../frontends/shutdown.js';
import { isLive, projectSessions, userStore } from './targets.js';
import { requireTerminal } from '../frontends/streams.js';

export function watch([id]: string[], flags: Flags): Promise<number> {
  const sessions = id === undefined ? projectSessions(flags) : [userStore().find(id)];
  const session = sessions.find(isLive) ?? sessions[0];
  if (!session) throw new UsageError('This project has no session yet. See `longhaul sessions`.');
  requireTerminal('`longhaul sessions` shows how a run is doing.');

  return withShutdown((shutdown) => {
    const bus = reportingBus();
    return showDashboard(bus, new Remote(session, bus), shutdown);
  });
}
