import type { AgentCommand } from '@longhaul/core';

/** What stands behind a dashboard: it publishes events, and takes the dashboard's commands. */
export interface Backend {
  /** Called once the dashboard is listening. A rejection closes it. */
  start(): Promise<void>;
  send(command: AgentCommand): void;
  close(): Promise<void>;
}
