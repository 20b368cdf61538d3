import { Readable } from 'node:stream';
import { finished, type Command, type Environment } from './environment.js';

export interface Captured {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

export interface Capture extends Omit<Command, 'input'> {
  input?: string | Buffer | Readable;
  /** Stops the command, and makes the call reject. */
  signal?: AbortSignal;
}

/** Runs a command to its end, and gives all that it printed. */
export async function capture(environment: Environment, options: Capture): Promise<Captured> {
  const { input, signal, ...command } = options;
  signal?.throwIfAborted();
  const child = environment.spawn({ ...command, input: input !== undefined });
  if (input instanceof Readable && child.stdin) input.pipe(child.stdin);
  else child.stdin?.end(input);
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
  child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));

  const stop = () => void child.stop();
  signal?.addEventListener('abort', stop);
  const exitCode = await finished(child).finally(() => signal?.removeEventListener('abort', stop));
  signal?.throwIfAborted();
  return { exitCode, stdout: Buffer.concat(stdout), stderr: String(Buffer.concat(stderr)).trim() };
}
