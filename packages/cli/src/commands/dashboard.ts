import { openDashboard } from '@longhaul/tui';
import { runDashboard } from '../frontends/dashboard/host.js';
import { Menus } from '../frontends/dashboard/menus.js';
import { chooseProvider, saveChoice } from '../frontends/dashboard/providers.js';
import { withShutdown, type Shutdown } from '../frontends/shutdown.js';
import { requireTerminal } from '../frontends/streams.js';
import { reportingBus } from '../runtime/outlet.js';
import { setUp } from '../runtime/setup.js';
import { demo } from './demo.js';
import type { Flags } from './flags.js';
import { agentOptions } from './targets.js';

export function dashboard(words: string[], flags: Flags): Promise<number> {
  const options = agentOptions(flags);
  const { model } = setUp(options).config;
  requireTerminal('Without one, use: longhaul run "your task"');

  return withShutdown(async (shutdown) => {
    const job = { task: words.join(' ').trim(), shutdown, resumeFlags: flags };
    if (model) return runDashboard(options, job);

    const choice = await firstScreen(shutdown);
    if (!choice) return 0;
    if (choice === 'demo') return demo([], {});
    // It is used now as flags would be, whatever the environment says.
    const notices = [{ level: 'info', message: saveChoice(choice, process.env) } as const];
    const resumeFlags = { ...flags, ...choice };
    return runDashboard({ ...options, ...choice }, { ...job, notices, resumeFlags });
  });
}

async function firstScreen(shutdown: Shutdown) {
  const bus = reportingBus();
  const menus = new Menus(bus);
  const screen = openDashboard({
    events: bus,
    send: (command) => command.type === 'menu.answer' && menus.answer(command.id, command.value),
  });
  shutdown.notify(() => screen.close());
  const quit = screen.closed.then(() => undefined);
  try {
    return await Promise.race([
      chooseProvider(menus, process.env, shutdown.signal, { isFirstRun: true }),
      quit,
    ]);
  } finally {
    screen.close();
  }
}
