import { scratchDir } from '@longhaul/testkit';
import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Loaded into the process that is measured. The figures are its own, without its children's.
 * On Linux `maxRSS` starts at the parent's size, so the kernel's own high-water mark is preferred.
 */
const PROBE = String.raw`process.on('exit', () => {
  const fs = require('node:fs');
  const usage = process.resourceUsage();
  if (process.platform === 'linux') {
    usage.maxRSS = Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]);
  }
  fs.writeFileSync(__dirname + '/usage.json', JSON.stringify(usage));
});`;

export interface ProcessCost {
  /** By `performance.now()`. */
  startedAt: number;
  wallMs: number;
  cpuMs: number;
  peakMegabytes: number;
}

/** Runs Node with these arguments, which must exit 0. */
export async function costOf(args: string[], options: SpawnOptions): Promise<ProcessCost> {
  const folder = scratchDir({ 'probe.cjs': PROBE });
  const startedAt = performance.now();
  const child = spawn(process.execPath, ['-r', join(folder, 'probe.cjs'), ...args], {
    ...options,
    stdio: 'ignore',
  });
  const [code] = (await once(child, 'exit')) as [number | null];
  const wallMs = performance.now() - startedAt;
  if (code !== 0) throw new Error(`node ${args.join(' ')} exited with ${code}`);

  const usage = JSON.parse(
    readFileSync(join(folder, 'usage.json'), 'utf8'),
  ) as NodeJS.ResourceUsage;
  const cpuMs = (usage.userCPUTime + usage.systemCPUTime) / 1000;
  return { startedAt, wallMs, cpuMs, peakMegabytes: (usage.maxRSS * 1024) / 1e6 };
}
