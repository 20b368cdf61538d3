import type { EventBus } from '@longhaul/core';
import { openDashboard } from '@longhaul/tui';
import type { Backend } from '../../frontends/dashboard/backend.js';
import type { Shutdown } from '../../frontends/shutdown.js';

/** Shows a backend on the dashboard until the user quits, a signal comes or it cannot start. */
export async function showDashboard(bus: EventBus, backend: Backend, shutdown: Shutdown) {
  const dashboard = openDashboard({ events: bus, send: (command) => backend.send(command) });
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
