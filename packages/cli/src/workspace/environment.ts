import type { Readable, Writable } from 'node:stream';

/**
 * Where the agent's work takes effect: on the host, or in a sandbox. Every command that the model
 * or the project could have shaped starts here, and the file tools ask here before they act.
 */
export interface Environment {
  /** Never throws: a command that cannot start has empty output, and its `exited` rejects. */
  spawn(command: Command): Process;
  /** The path is absolute, with links followed. */
  mayRead(path: string): Verdict;
  /** The path is absolute, with links followed. */
  mayWrite(path: string): Verdict;
  /** Whether no command can change the path. Unlike a verdict, the answer is told to nobody. */
  isOutOfReach(path: string): boolean;
  /** Where on the host an absolute path is, as commands mean it: a sandbox has a /tmp of its own. */
  hostPath(path: string): string;
  /** Whether this path of the host's is in a folder that goes when the environment does. */
  isTemporary(path: string): boolean;
  /** What the model should know beside this output of a command: what was refused, and why. */
  notesOn(output: string): string[];
  /** Ends every process that was started here. The environment stays usable. */
  endProcesses(): Promise<void>;
}

export interface Command {
  argv: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Whether it gets an input to be written to. Otherwise it finds its input empty. */
  input?: boolean;
}

/** A running command. It cannot outlive Longhaul. */
export interface Process {
  /** There if the command asked for `input`. What is written after its end is dropped. */
  stdin: Writable | undefined;
  /** Read or `resume` both from the start: a full one blocks the process. */
  stdout: Readable;
  stderr: Readable;
  /** Its exit code, or 128 plus the number of the signal that ended it. Output may still follow. */
  exited: Promise<number>;
  /** Resolves once what it has done so far has taken effect on the host, as it has by `exited`. */
  settle?(): Promise<void>;
  /** Ends it and all that it started, even after it has exited: by SIGTERM, then by SIGKILL. */
  stop(): Promise<void>;
  /** Lets Longhaul exit while it runs. */
  unref(): void;
}

/** A reason completes "Cannot write a.txt: ", and names the setting that would allow it. */
export type Verdict = { allowed: true } | { allowed: false; reason: string };

/** The exit code, once the process has exited and both its outputs have been read to their end. */
export async function finished({
  exited,
  stdout,
  stderr,
}: Pick<Process, 'exited' | 'stdout' | 'stderr'>): Promise<number> {
  const closed = (stream: Readable) =>
    new Promise((resolve) => (stream.closed ? resolve(true) : stream.once('close', resolve)));
  const [exitCode] = await Promise.all([exited, closed(stdout), closed(stderr)]);
  return exitCode;
}
