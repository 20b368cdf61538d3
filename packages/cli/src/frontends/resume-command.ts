import type { Flags } from '../commands/flags.js';
import { maskedUrl } from '../base/credentials.js';

/** A session remembers its goal and no other flag, so the command to go on repeats the rest. */
export function resumeCommand(command: string, id: string, flags: Flags): string {
  const { session, continue: latest, until, ...repeated } = flags;
  const words = Object.entries(repeated).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
    if (typeof value !== 'string') return value ? flag : [];
    return [flag, quoted(name === 'baseUrl' ? maskedUrl(value) : value)];
  });
  return [command, '--session', id, ...words].join(' ');
}

function quoted(word: string): string {
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
