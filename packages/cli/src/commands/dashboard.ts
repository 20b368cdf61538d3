import { EventBus } from '@longhaul/core';
import { openDashboard } from '@longhaul/tui';
import { saveSettings } from '../config/file.js';
import { userConfigFile } from '../config/paths.js';
import type { Flags } from './flags.js';
import { Menus } from '../frontends/dashboard/menus.js';
import { welcome, type Choice } from '../frontends/dashboard/welcome.js';
import { messageOf } from '../base/errors.js';
import { demo } from './demo.js';
import { runInteractive } from './wiring/interactive.js';
import { connectModels } from './wiring/models.js';
import { setUp, type Setup } from './wiring/setup.js';
import { withShutdown, type Shutdown } from '../frontends/shutdown.js';
import { requireTerminal } from './wiring/terminal.js';

export function dashboard(words: string[], flags: Flags): Promise<number> {
  const configured = setUp(flags);
  requireTerminal('Without one, use: longhaul run "your task"');

  return withShutdown(async (shutdown) => {
    let setup = configured;
    if (!setup.config.model) {
      const choice = await firstScreen(setup, shutdown);
      if (!choice) return 0;
      if (choice === 'demo') return demo([], {});
      setup = adopt(choice, setup);
    }
    const models = await connectModels(setup, shutdown.signal);
    return runInteractive(setup, models, {
      task: words.join(' ').trim(),
      shutdown,
      resumable: true,
    });
  });
}

async function firstScreen({ env }: Setup, shutdown: Shutdown) {
  const bus = new EventBus();
  const menus = new Menus(bus);
  const screen = openDashboard({
    events: bus,
    send: (command) => command.type === 'menu.answer' && menus.answer(command.id, command.value),
  });
  shutdown.notify(() => screen.close());
  const quit = screen.closed.then(() => undefined);
  try {
    return await Promise.race([welcome(menus, env, shutdown.signal), quit]);
  } finally {
    screen.close();
  }
}

/** Saves the choice for next time, and uses it now as flags would, whatever the environment says. */
function adopt({ provider, baseUrl, model }: Choice, { flags, env }: Setup): Setup {
  const file = userConfigFile(env);
  let outcome = `Saved your choice in ${file}.`;
  try {
    saveSettings(file, { provider, base_url: baseUrl, model });
  } catch (error) {
    outcome = `Could not save your choice in ${file}: ${messageOf(error)}`;
  }
  const setup = setUp({ ...flags, provider, baseUrl, model }, env);
  return { ...setup, notices: [...setup.notices, { level: 'info', message: outcome }] };
}
