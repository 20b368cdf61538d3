import type { AgentCommand, EventBus } from '@longhaul/core';
import { openDashboard, type DashboardOptions } from '@longhaul/tui';
import type { Shutdown } from '../shutdown.js';

/** What stands behind a dashboard: it publishes events, and takes the dashboard's commands. */
export interface Backend {
  /** Called once the dashboard is listening. A rejection closes it. */
  start(): Promise<void>;
  send(command: AgentCommand): void;
  close(): Promise<void>;
}

/** Shows a backend on the dashboard until the user quits, a signal comes or it cannot start. */
export async function showDashboard(
  bus: EventBus,
  backend: Backend,
  shutdown: Shutdown,
  options: Pick<DashboardOptions, 'history' | 'notifications'>,
) {
  const dashboard = openDashboard({
    ...options,
    events: bus,
    send: (command) => backend.send(command),
  });
  shutdown.notify(() => dashboard.close());
  try {
    const started = backend.start();
    await Promise.race([dashboard.closed, started.then(() => dashboard.closed)]);
  } finally {
    dashboard.close();
    await backend.close();
  }
  return 0;
}
