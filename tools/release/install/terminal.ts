import { KEYS, PseudoTerminal, waitFor } from '@longhaul/testkit';
import assert from 'node:assert/strict';

const ALTERNATE_SCREEN = '\x1b[?1049h';

/**
 * Runs a dashboard in a pseudo-terminal: waits for it to take the screen, lets `use` work it, and
 * quits as a user would. It must exit with 0 and leave the terminal as it found it.
 */
export async function runInTerminal(
  [program, ...args]: [string, ...string[]],
  options: { cwd: string; env: NodeJS.ProcessEnv },
  use?: (terminal: PseudoTerminal) => Promise<unknown>,
): Promise<void> {
  const env = { ...options.env, TERM: 'xterm-256color' };
  const terminal = new PseudoTerminal(program, args, { ...options, env, columns: 120, rows: 36 });
  let ending: Awaited<PseudoTerminal['exited']> | undefined;
  void terminal.exited.then((value) => (ending = value));
  try {
    await waitFor(
      () => ending ?? (terminal.raw.includes(ALTERNATE_SCREEN) && terminal.text.trim()),
    );
    await use?.(terminal);
    if (!ending) terminal.type(KEYS.ctrl('c'), KEYS.ctrl('c'));
    assert.deepEqual(await waitFor(() => ending), { code: 0, signal: 0 });
    assert(terminal.raw.includes(ALTERNATE_SCREEN), 'It never took the screen');
    assert(terminal.isRestored, 'It left the terminal changed');
  } catch (error) {
    throw new Error(`${(error as Error).message}\nThe screen:\n${terminal.text}`, { cause: error });
  } finally {
    await terminal.kill();
  }
}
