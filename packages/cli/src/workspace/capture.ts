import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { untilAborted } from '../base/abort.js';
import { finished, type Command, type Environment } from './environment.js';

/** How long output is still awaited from what a finished command left running. */
const LINGER_MS = 500;

export interface Captured {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

export interface Capture extends Omit<Command, 'input'> {
  input?: string | Buffer | Readable;
  /** Stops the command, and makes the call reject. */
  signal?: AbortSignal;
  /** It runs the user's code, which may leave a process behind that holds the output open. */
  mayFork?: boolean;
}

/** Runs a command to its end, and gives all that it printed. */
export async function capture(environment: Environment, options: Capture): Promise<Captured> {
  const { input, signal, mayFork, ...command } = options;
  signal?.throwIfAborted();
  const child = environment.spawn({ ...command, input: input !== undefined });
  if (input instanceof Readable && child.stdin) input.pipe(child.stdin);
  else child.stdin?.end(input);
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  let isWanted = true;
  child.stdout.on('data', (chunk: Buffer) => isWanted && stdout.push(chunk));
  child.stderr.on('data', (chunk: Buffer) => isWanted && stderr.push(chunk));

  const ends = [finished(child)];
  if (mayFork) ends.push(child.exited.then((code) => sleep(LINGER_MS, code, { ref: false })));
  try {
    const exitCode = await untilAborted(Promise.race(ends), signal);
    const errors = String(Buffer.concat(stderr)).trim();
    return { exitCode, stdout: Buffer.concat(stdout), stderr: errors };
  } catch (error) {
    await child.stop();
    signal?.throwIfAborted();
    throw error;
  } finally {
    isWanted = false;
    if (!child.stdout.closed || !child.stderr.closed) child.unref();
  }
}
