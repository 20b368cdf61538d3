import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, UsageError } from '../base/errors.js';

/** A claim is an empty file, so that it is whole once it exists and can be made on a full disk. */
const CLAIM = /^writer-(\d+)-(\d+)(-swarm)?$/;

export interface Writer {
  pid: number;
  swarm: boolean;
}

/**
 * Makes this process the session's only writer, and returns the release.
 * Each contender leaves a claim and then looks for others, so two can both lose but never both
 * win. A dead process's claim counts for nothing: a crash leaves no lock to clear.
 */
export async function lock(dir: string, id: string, swarm: boolean): Promise<() => void> {
  const own = `writer-${process.pid}-${birthOf(process.pid) ?? 0}${swarm ? '-swarm' : ''}`;
  const remove = (name: string) => rmSync(join(dir, name), { force: true });

  for (let attempt = 1; ; attempt++) {
    writeFileSync(join(dir, own), '', { mode: 0o600 });
    const others = claims(dir).filter(({ name }) => name !== own);
    const rival = others.find(({ alive }) => alive);
    if (!rival) {
      for (const { name } of others) remove(name);
      return () => remove(own);
    }
    remove(own);
    if (attempt === 4) {
      throw new UsageError(
        `Session ${id} is in use by process ${rival.pid}. ` +
          `Look in with \`longhaul watch ${id}\`, or write to it with \`longhaul send ${id}\`.`,
      );
    }
    await sleep(Math.random() * 100);
  }
}

/** The process that is writing the session now, if any. */
export function writerOf(dir: string): Writer | undefined {
  return claims(dir).find(({ alive }) => alive);
}

function claims(dir: string) {
  return readdirSync(dir).flatMap((name) => {
    const [, pid, birth, swarm] = CLAIM.exec(name) ?? [];
    if (!pid || !birth) return [];
    return { name, pid: Number(pid), swarm: Boolean(swarm), alive: isAlive(Number(pid), birth) };
  });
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
