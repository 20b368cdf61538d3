import { execFile } from 'node:child_process';
import { closeSync, constants, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, UsageError } from '../base/errors.js';

/** A claim is all in its name, so that it is whole once it exists and can be made on a full disk. */
const CLAIM = /^writer-(\d+)-(\d+)(-swarm)?$/;

/** The folders that this process writes. Two agents in it would make the same claim. */
const held = new Set<string>();

export interface Writer {
  pid: number;
  swarm: boolean;
}

/**
 * Makes the caller the session's only writer, and returns the release.
 * Each contender leaves a claim and then looks for others, so two can both lose but never both
 * win. A dead process's claim counts for nothing: a crash leaves no lock to clear.
 */
export async function lock(dir: string, id: string, swarm: boolean): Promise<() => void> {
  const own = `writer-${process.pid}-${birthOf(process.pid) ?? 0}${swarm ? '-swarm' : ''}`;
  const remove = (name: string) => rmSync(join(dir, name), { force: true });
  if (held.has(dir)) throw inUse(id, process.pid);
  held.add(dir);
  try {
    for (let attempt = 1; ; attempt++) {
      const fd = await claim(join(dir, own));
      const withdraw = () => {
        remove(own);
        closeSync(fd);
      };
      const others = claims(dir).filter(({ name }) => name !== own);
      const rival = others.find(({ alive }) => alive);
      if (!rival) {
        for (const { name } of others) remove(name);
        return () => held.delete(dir) && withdraw();
      }
      withdraw();
      if (attempt === 4) throw inUse(id, rival.pid);
      await sleep(Math.random() * 100);
    }
  } catch (error) {
    held.delete(dir);
    throw error;
  }
}

function inUse(id: string, pid: number): UsageError {
  return new UsageError(
    `Session ${id} is in use by process ${pid}. ` +
      `Look in with \`longhaul watch ${id}\`, or write to it with \`longhaul send ${id}\`.`,
  );
}

/**
 * A claim is a named pipe that its owner holds open, which also shows from another container, where
 * a process id means nothing. Where no pipe can be made, it is a plain file.
 */
async function claim(path: string): Promise<number> {
  await new Promise((done) => execFile('mkfifo', ['-m', '600', path], done));
  return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_CREAT, 0o600);
}

/** The process that is writing the session now, if any. */
export function writerOf(dir: string): Writer | undefined {
  return claims(dir).find(({ alive }) => alive);
}

/** False also for a session that has been deleted. */
export function isLive(dir: string): boolean {
  try {
    return writerOf(dir) !== undefined;
  } catch {
    return false;
  }
}

function claims(dir: string) {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const { name } = entry;
    const [, pid, birth, swarm] = CLAIM.exec(name) ?? [];
    if (!pid || !birth) return [];
    const alive = (entry.isFIFO() && isHeld(join(dir, name))) || isAlive(Number(pid), birth);
    return { name, pid: Number(pid), swarm: Boolean(swarm), alive };
  });
}

/** A pipe with no reader cannot be opened for writing. */
function isHeld(pipe: string): boolean {
  try {
    closeSync(openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK));
    return true;
  } catch {
    return false;
  }
}

function isAlive(pid: number, birth: string): boolean {
  if (birth !== '0') return birthOf(pid) === birth;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** When a process started, which tells it from a later one with its id. Linux only. */
function birthOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}
