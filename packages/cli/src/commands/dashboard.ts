import { openDashboard } from '@longhaul/tui';
import { messageOf } from '../base/errors.js';
import { saveSettings } from '../config/file.js';
import { userConfigFile } from '../config/paths.js';
import { runDashboard } from '../frontends/dashboard/host.js';
import { Menus } from '../frontends/dashboard/menus.js';
import { welcome, type Choice } from '../frontends/dashboard/welcome.js';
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
    const notices = [{ level: 'info', message: save(choice) } as const];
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
    return await Promise.race([welcome(menus, process.env, shutdown.signal), quit]);
  } finally {
    screen.close();
  }
}

/** Saves the choice for next time, and says how that went. */
function save({ provider, baseUrl, model }: Choice): string {
  const file = userConfigFile(process.env);
  try {
    saveSettings(file, { provider, base_url: baseUrl, model });
    return `Saved your choice in ${file}.`;
  } catch (error) {
    return `Could not save your choice in ${file}: ${messageOf(error)}`;
  }
}
