import { spawn, type ChildProcess, type IOType } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { discharge, ENLIST, watchdogInput } from './watchdog.js';

const GRACE_MS = 1000;
const POLL_MS = 25;
const SWEEP_MS = 5000;

interface StartOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdio: [IOType, IOType, IOType];
}

/**
 * Child processes that cannot outlive Longhaul. Each leads a session of its own, which has no
 * terminal and holds all that the child starts, so ending the session ends them all.
 */
export class Processes {
  readonly #sessions = new Set<number>();
  #sweeper: NodeJS.Timeout | undefined;

  start(argv: readonly string[], { cwd, env, stdio }: StartOptions): ChildProcess {
    const child = spawn('/bin/sh', ['-c', `${ENLIST}; exec "$@"`, 'sh', ...argv], {
      cwd,
      env,
      detached: true,
      stdio: [...stdio, watchdogInput()],
    });
    if (child.pid !== undefined) this.#sessions.add(child.pid);
    this.#sweeper ??= setInterval(() => this.#sweep(), SWEEP_MS).unref();
    return child;
  }

  /** Ends one child and all that it started. */
  end(child: ChildProcess): Promise<void> {
    return this.#end([...this.#sessions].filter((session) => session === child.pid));
  }

  endAll(): Promise<void> {
    return this.#end([...this.#sessions]);
  }

  async #end(sessions: number[]): Promise<void> {
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      let groups = liveGroups(sessions);
      for (const group of groups.keys()) signalGroup(group, signal);
      const deadline = performance.now() + GRACE_MS;
      while (groups.size > 0 && performance.now() < deadline) {
        await sleep(POLL_MS);
        groups = liveGroups(sessions);
      }
      if (groups.size === 0) break;
    }
    this.#forget(sessions);
  }

  /** Forgets ended sessions in batches, since a look at every process costs more than a step. */
  #sweep(): void {
    const leaderless = [...this.#sessions].filter((session) => !signalGroup(session, 0));
    const live = new Set(liveGroups(leaderless).values());
    this.#forget(leaderless.filter((session) => !live.has(session)));
  }

  #forget(sessions: number[]): void {
    for (const session of sessions) if (this.#sessions.delete(session)) discharge(session);
    if (this.#sessions.size > 0) return;
    clearInterval(this.#sweeper);
    this.#sweeper = undefined;
  }
}

/**
 * The process groups that still run in these sessions, each with its session. Programs such as
 * `timeout` make a group of their own; only Linux shows those cheaply.
 */
function liveGroups(sessions: number[]): Map<number, number> {
  if (process.platform !== 'linux' || sessions.length === 0) {
    return new Map(sessions.filter((id) => signalGroup(id, 0)).map((id) => [id, id]));
  }
  const groups = new Map<number, number>();
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    const [state, , group, session] = statusOf(pid);
    if (state !== 'Z' && sessions.includes(Number(session))) {
      groups.set(Number(group), Number(session));
    }
  }
  return groups;
}

/** The fields that follow a process's name, or none if it has just ended. */
function statusOf(pid: string): string[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ', 4);
  } catch {
    return [];
  }
}

/** Whether the group was there to be signalled. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
