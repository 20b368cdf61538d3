import { openDashboard } from '@longhaul/tui';
import { runDashboard } from '../frontends/dashboard/host.js';
import { Menus } from '../frontends/dashboard/menus.js';
import { chooseProvider, saveChoice } from '../frontends/dashboard/providers.js';
import { offerSandbox } from '../frontends/dashboard/settings.js';
import { withShutdown, type Shutdown } from '../frontends/shutdown.js';
import { requireTerminal } from '../frontends/streams.js';
import { reportingBus } from '../runtime/outlet.js';
import { setUp } from '../runtime/setup.js';
import { demo } from './demo.js';
import type { Flags } from './flags.js';
import { agentOptions } from './targets.js';

export function dashboard(words: string[], flags: Flags): Promise<number> {
  const options = agentOptions(flags);
  const setup = setUp(options);
  requireTerminal('Without one, use: longhaul run "your task"');

  return withShutdown(async (shutdown) => {
    const job = { task: words.join(' ').trim(), shutdown, resumeFlags: flags };
    if (setup.config.model) return runDashboard(options, job);

    const hasMode = flags.auto || flags.yes || setup.config.dashboard_mode;
    const choice = await onFirstScreen(shutdown, async (menus) => {
      const chosen = await chooseProvider(menus, setup.env, shutdown.signal, { isFirstRun: true });
      const wantsAuto =
        typeof chosen === 'object' && !hasMode && (await offerSandbox(menus, setup));
      return wantsAuto ? { ...chosen, dashboardMode: 'auto' as const } : chosen;
    });
    if (!choice) return 0;
    if (choice === 'demo') return demo([], {});
    // It is used now as flags would be, whatever the environment says.
    const notices = [{ level: 'info', message: saveChoice(choice, process.env) } as const];
    const resumeFlags = { ...flags, ...choice, dashboardMode: undefined };
    return runDashboard({ ...options, ...choice }, { ...job, notices, resumeFlags });
  });
}

/** Puts questions before there is a session. Nothing if the user quits. */
async function onFirstScreen<T>(shutdown: Shutdown, ask: (menus: Menus) => Promise<T>) {
  const bus = reportingBus();
  const menus = new Menus(bus);
  const screen = openDashboard({
    events: bus,
    send: (command) => command.type === 'menu.answer' && menus.answer(command.id, command.value),
  });
  shutdown.notify(() => screen.close());
  const quit = screen.closed.then(() => undefined);
  try {
    return await Promise.race([ask(menus), quit]);
  } finally {
    screen.close();
  }
}
