import { hash } from 'node:crypto';
import { lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { relative, resolve } from 'node:path';

/**
 * What is at each path of the project that a word of the command could name. An agent in a sandbox
 * can write those files, and a command outside it would then run the agent's code.
 */
export function filesNamedIn(
  command: string,
  cwd: string,
  project: string,
): Record<string, string> {
  const words = command.match(/[^\s;&|<>()'"`=]+/g) ?? [];
  const quoted = [...command.matchAll(/(['"])(.*?)\1/g)].map(([, , text = '']) => text);
  const paths = [...words, ...quoted]
    .map((word) =>
      resolve(cwd, word.replace(/^(~|\$HOME)\//, `${homedir()}/`).replace(/^\$PWD\//, '')),
    )
    .filter((path) => path.startsWith(`${project}/`));
  return Object.fromEntries(paths.map((path) => [relative(project, path), describe(path)]));
}

function describe(path: string): string {
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })) return 'nothing';
    const content = statSync(path).isFile() ? hash('sha256', readFileSync(path)) : '';
    return `${realpathSync(path)} ${content}`;
  } catch {
    return 'unreadable';
  }
}
