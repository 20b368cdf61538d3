import { maskedCredentials } from '../base/credentials.js';
import { shellWord } from '../base/format.js';
import type { Shutdown } from './shutdown.js';

/** What a command asks of a front end, beside the agent's options. */
export interface Job {
  task?: string;
  shutdown: Shutdown;
  /** The flags that it was started with. Without them, it does not say how to resume. */
  resumeFlags?: object;
  /** For the user, once the session is open. */
  notices?: { level: 'info' | 'warning'; message: string }[];
}

/** The session itself remembers these. */
const REMEMBERED = ['session', 'continue', 'until', 'tasks', 'commit', 'protect', 'worktree'];

/** The command that goes on with a session, repeating the flags that it does not remember. */
export function resumeCommand(command: string, id: string, flags: object): string {
  const words = Object.entries<unknown>({ ...flags }).flatMap(([name, value]) => {
    if (REMEMBERED.includes(name)) return [];
    const flag = `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
    if (typeof value !== 'string') return value ? flag : [];
    return [flag, shellWord(name === 'baseUrl' ? maskedCredentials(value) : value)];
  });
  return [command, '--session', id, ...words].join(' ');
}
