import { afterTest, KEYS, PseudoTerminal } from '@longhaul/testkit';
import { BIN } from '../support/project.js';

/** A permission dialog shows its keys once it takes them. */
export const ASKING = 'a  Allow once';
export const IDLE = '● Idle';

/** A program in a pseudo-terminal, with a project's folder and environment. */
export function inTerminal({ cwd, env }, command, args, size = { columns: 100, rows: 40 }) {
  const terminal = new PseudoTerminal(command, args, { cwd, env, ...size });
  afterTest(() => terminal.kill());
  return Object.assign(terminal, {
    /** Types a line and sends it. */
    enter: (line) => terminal.type(line, KEYS.enter),
    quit() {
      terminal.type(KEYS.ctrl('c'), KEYS.ctrl('c'));
      return terminal.exited;
    },
  });
}

/** The built command, once its dashboard is up. */
export async function dashboard(project, args = [], size?) {
  const terminal = inTerminal(project, process.execPath, [BIN, ...args], size);
  await terminal.shows(/session \d|No model is configured| Runs /);
  return terminal;
}

/** A shell command that prints `holding`, and ends when the test writes the file `go`. */
export const HOLD = 'echo hold"ing"; until [ -e go ]; do sleep 0.05; done';
