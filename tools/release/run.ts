import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { ROOT } from './packages.js';

const TIMEOUT_MS = 15 * 60_000;

/** What `npm run` set for this checkout, and what would point Longhaul at a real model. */
const LEFT_OUT =
  /^(INIT_CWD$|npm_(package|lifecycle)_|npm_config_(local_prefix|loglevel)$|LONGHAUL_|OPENAI_|ANTHROPIC_|XDG_)/;

/** The environment of a user who has no checkout: none of its programs is on the path. */
export const USER_ENV: NodeJS.ProcessEnv = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !LEFT_OUT.test(name))),
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.endsWith('node_modules/.bin'))
    .join(delimiter),
};

/** A program among the checkout's development dependencies. */
export const devTool = (name: string) => join(ROOT, 'node_modules/.bin', name);

/** Compiles a user's project with TypeScript 6 and with 7, which is the checkout's `tsc`. */
export async function compile(folder: string): Promise<void> {
  await run([join(ROOT, 'node_modules/typescript/bin/tsc')], folder);
  await run([devTool('tsc')], folder);
}

/** Resolves to the standard output. A failure rejects with all that the program printed. */
export async function run(
  [program, ...args]: [string, ...string[]],
  cwd: string,
  env: NodeJS.ProcessEnv = USER_ENV,
): Promise<string> {
  const child = spawn(program, args, {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIMEOUT_MS,
  });
  let stdout = '';
  let stderr = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  await once(child, 'close');
  if (child.exitCode === 0) return stdout;
  const ending = child.signalCode ?? `exit code ${child.exitCode}`;
  throw new Error(`${[program, ...args].join(' ')} ended with ${ending}\n${stdout}${stderr}`);
}
