import { EventBus } from '@longhaul/core';
import { projectRoot } from '../../config/paths.js';
import { Host, type Wiring } from '../../frontends/dashboard/host.js';
import { listModels } from '../../model/discover.js';
import { resolveEndpoint } from '../../model/endpoint.js';
import { resumeCommand } from '../../frontends/resume-command.js';
import { print } from '../../frontends/streams.js';
import { UsageError } from '../../base/errors.js';
import { announce, createCompactor } from './compactor.js';
import { connectModels, endpointSettings, type Models } from './models.js';
import { openAgent, type OpenAgent } from './open-agent.js';
import { showDashboard } from './screen.js';
import type { Setup } from './setup.js';
import type { Shutdown } from '../../frontends/shutdown.js';

interface Job {
  task?: string;
  shutdown: Shutdown;
  resumable: boolean;
}

/** Agents behind the dashboard, until the user quits. Resolves to the exit code. */
export async function runInteractive(setup: Setup, initial: Models, job: Job): Promise<number> {
  const { config, cwd, env, store } = setup;
  const { signal } = job.shutdown;
  const bus = new EventBus();
  const project = projectRoot(cwd);
  let models = initial;
  let lastKept: string | undefined;

  async function open(from: Setup): Promise<OpenAgent> {
    const opened = await openAgent(from, models, { bus, audience: 'dashboard', signal });
    const { state, stored } = opened.agent.parts.session;
    async function close() {
      await opened.close();
      // Opening the dashboard and leaving it is not a session worth keeping.
      if (state.hasTask) lastKept = stored.id;
      else await store.delete(stored).catch(() => {});
    }
    return { ...opened, close };
  }

  function requireEndpoint(): void {
    if (!config.model)
      throw new UsageError('The demo has only its script. Quit, and run `longhaul`.');
  }

  const wiring: Wiring = {
    rules: config.permissions,
    first: () => open(setup),
    async open(id) {
      const resumed = id === undefined ? undefined : store.find(id);
      if (resumed && resumed.header.project !== project) {
        throw new UsageError(`That session is another project's: longhaul --session ${resumed.id}`);
      }
      const flags = { ...setup.flags, until: undefined };
      return open({ ...setup, flags, resumed, cwd: resumed?.header.cwd ?? cwd, notices: [] });
    },
    sessions: () => store.list(project),
    async models() {
      requireEndpoint();
      return listModels(resolveEndpoint(endpointSettings(config), env), signal);
    },
    async switchModel({ agent: { parts } }, model, interrupt) {
      requireEndpoint();
      // A window that was given for one model says nothing about another.
      const context_window = model === config.model ? config.context_window : undefined;
      models = await connectModels(
        { ...setup, config: { ...config, model, context_window } },
        interrupt,
      );
      Object.assign(
        parts,
        createCompactor(config, parts.session, models, parts.compactor.toJSON()),
      );
      announce(config, parts.session, parts.workspace.cwd, models, parts.compactor);
      parts.session.notice('info', `Now using ${model}.`);
    },
  };
  const code = await showDashboard(bus, new Host(bus, wiring, job.task), job.shutdown);
  if (lastKept && job.resumable)
    print(`Resume with: ${resumeCommand('longhaul', lastKept, setup.flags)}`);
  return code;
}
