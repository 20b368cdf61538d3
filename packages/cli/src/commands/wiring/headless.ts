import { EventBus, type EndReason } from '@longhaul/core';
import { printJson } from '../../frontends/headless/json-printer.js';
import { printText } from '../../frontends/headless/text-printer.js';
import type { Models } from './models.js';
import { openAgent } from './open-agent.js';
import type { Setup } from './setup.js';
import type { Shutdown } from '../../frontends/shutdown.js';

const EXIT_CODES: Record<EndReason, number> = {
  done: 0,
  error: 1,
  loop: 3,
  limit: 4,
  idle: 5,
  interrupted: 130,
};

interface Job {
  task?: string;
  shutdown: Shutdown;
  resumable: boolean;
}

/** One run with a printer in place of the dashboard. Resolves to the exit code. */
export async function runHeadless(setup: Setup, models: Models, job: Job): Promise<number> {
  const { task, shutdown } = job;
  const bus = new EventBus();
  if (setup.flags.json) printJson(bus);
  else printText(bus, job.resumable ? setup.flags : undefined);

  // --yes means that nobody stays to answer, so nothing may wait for an answer.
  const attended = process.stdin.isTTY && process.stderr.isTTY && !setup.flags.yes;
  const audience = attended ? 'terminal' : 'nobody';
  const { agent, close } = await openAgent(setup, models, {
    bus,
    audience,
    signal: shutdown.signal,
  });
  try {
    if (task) agent.send({ type: 'message.send', text: task });
    const ended = agent.run();
    shutdown.notify((ending) => agent.stop(ending));
    return EXIT_CODES[await ended];
  } finally {
    await close();
  }
}
