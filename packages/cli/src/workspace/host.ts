import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { PassThrough, Readable } from 'node:stream';
import type { Command, Environment, Process, Verdict } from './environment.js';
import { Processes } from './processes.js';

/** The machine itself, with all the rights of the user who started Longhaul. */
export class Host implements Environment {
  readonly #processes = new Processes();

  spawn({ argv, cwd, env, input }: Command): Process {
    try {
      const stdin = input ? 'pipe' : 'ignore';
      return this.#wrap(this.#processes.start(argv, { cwd, env, stdio: [stdin, 'pipe', 'pipe'] }));
    } catch (error) {
      return neverStarted(error, input);
    }
  }

  mayRead(): Verdict {
    return { allowed: true };
  }

  mayWrite(): Verdict {
    return { allowed: true };
  }

  isOutOfReach(): boolean {
    return false;
  }

  hostPath(path: string): string {
    return path;
  }

  isTemporary(): boolean {
    return false;
  }

  notesOn(): string[] {
    return [];
  }

  endProcesses(): Promise<void> {
    return this.#processes.endAll();
  }

  #wrap(child: ChildProcess): Process {
    const exited = new Promise<number>((resolve, reject) => {
      child.on('error', reject);
      child.on('exit', (code, signal) => {
        resolve(signal ? 128 + constants.signals[signal] : (code ?? 1));
      });
    });
    exited.catch(() => {});
    const { stdin, stdout, stderr } = child;
    return {
      stdin: stdin?.on('error', () => {}),
      // Node makes no pipes when it has run out of descriptors.
      stdout: stdout ?? Readable.from([]),
      stderr: stderr ?? Readable.from([]),
      exited,
      stop: () => this.#processes.end(child),
      unref() {
        child.unref();
        for (const pipe of [stdin, stdout, stderr] as (Socket | null)[]) pipe?.unref();
      },
    };
  }
}

function neverStarted(error: unknown, input = false): Process {
  const exited = Promise.reject(error);
  exited.catch(() => {});
  return {
    stdin: input ? new PassThrough().resume() : undefined,
    stdout: Readable.from([]),
    stderr: Readable.from([]),
    exited,
    stop: async () => {},
    unref() {},
  };
}
