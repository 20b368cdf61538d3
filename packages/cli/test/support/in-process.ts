import { afterTest } from '@longhaul/testkit';
import { Command } from 'commander';
import { addRunFlags } from '../../src/commands/flags.js';
import { flagValues } from '../../src/config/overrides.js';
import { EXIT_CODES } from '../../src/frontends/headless/exit-codes.js';
import { project as projectOnDisk } from './project.js';

/** The built agent, which test files share: from source, each would load and warm it up anew. */
const built = await import('../../dist/main.js');
const { createAgent } = await built.loadAgent();

/** A clock that moves only when it is told to. */
export function manualClock() {
  let now = Date.UTC(2030, 0, 1);
  const timers = new Set();
  return {
    now: () => now,
    timer(ms, onDue) {
      const timer = { due: now + ms, onDue };
      timers.add(timer);
      return {
        get left() {
          return Math.max(0, timer.due - now);
        },
        cancel: () => void timers.delete(timer),
      };
    },
    advance(ms) {
      now += ms;
      for (const timer of timers) if (timer.due <= now && timers.delete(timer)) timer.onDue?.();
    },
  };
}

/** Like `project`, but `run` and `open` make their agents in this process, on a manual clock. */
export async function project(settings = {}) {
  const p = await projectOnDisk(settings);
  const clock = manualClock();

  /** An agent with `yes`, and `events(type?)` for what it has published. */
  async function open(options = {}) {
    const seen = [];
    const agent = await createAgent(
      { cwd: p.cwd, env: p.env, yes: true, ...options },
      { clock, listener: (event) => seen.push(event) },
    );
    afterTest(() => agent.close());
    const events = (type?) => seen.filter((event) => !type || event.type === type);
    return { agent, events };
  }

  /** What `longhaul run --yes` does with these arguments. */
  async function run(...args) {
    const command = addRunFlags(new Command().argument('[task...]')).parse(args, {
      from: 'user',
    });
    const flags = command.opts();
    const cwd = p.path(flags.cwd ?? '.');
    const { agent, events } = await open({ ...flags, ...flagValues(flags), cwd });
    const { reason } = await agent.run(command.args.join(' '));
    await agent.close();
    return { code: EXIT_CODES[reason], events };
  }
  return { ...p, clock, open, run };
}
