import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** A zombie has ended; in a container there may be nobody to collect it. */
export function isRunning(pid: number): boolean {
  if (!(pid > 0)) throw new Error(`Not a process id: ${pid}`);
  if (process.platform !== 'linux') return spawnSync('ps', ['-p', String(pid)]).status === 0;
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
