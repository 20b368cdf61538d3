import { UsageError } from '../base/errors.js';
import { loadConfig } from '../config/load.js';
import { optionLayer } from '../config/overrides.js';
import { workingFolder } from '../config/paths.js';
import { showDashboard } from '../frontends/dashboard/backend.js';
import { Remote } from '../frontends/dashboard/remote.js';
import { RunList } from '../frontends/dashboard/run-list.js';
import { withShutdown } from '../frontends/shutdown.js';
import { requireTerminal } from '../frontends/streams.js';
import { reportingBus } from '../runtime/outlet.js';
import { projectOf } from '../workspace/worktree.js';
import type { Flags } from './flags.js';
import { isLive, projectSessions, userStore } from './targets.js';

export function watch([id]: string[], flags: Flags): Promise<number> {
  if (id !== undefined && flags.all) throw new UsageError('Give either an id or --all, not both.');
  const cwd = workingFolder(flags.cwd);
  const sessions = id === undefined ? projectSessions(flags) : [userStore().find(id)];
  const live = sessions.filter(isLive);
  const wantsList = flags.all || live.length > 1;
  const session = wantsList ? undefined : (live[0] ?? sessions[0]);
  if (!session && !wantsList)
    throw new UsageError('This project has no session yet. See `longhaul sessions`.');
  requireTerminal('`longhaul sessions` shows how a run is doing.');

  return withShutdown((shutdown) => {
    const bus = reportingBus();
    const project = flags.all && flags.cwd === undefined ? undefined : projectOf(cwd);
    const backend = session
      ? new Remote(session, bus)
      : new RunList(() => userStore().live(project), bus);
    return showDashboard(bus, backend, shutdown, { notifications: wantsNotifications(cwd) });
  });
}

/** A config that is broken just now must not keep anyone from a run that is under way. */
function wantsNotifications(cwd: string): boolean {
  try {
    return loadConfig(cwd, optionLayer({}), process.env).config.behavior.notifications;
  } catch {
    return true;
  }
}
