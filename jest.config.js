import { availableParallelism } from 'node:os';
import preset from './jest.preset.js';

// Every Node that a test starts would parse these, and no test leaves the machine.
delete process.env.NODE_EXTRA_CA_CERTS;
// Tests start thousands of processes, and a worker forks sooner with its memory in huge pages.
process.env.GLIBC_TUNABLES ??= 'glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1';
// Little of a test's code runs for long, so the workers optimise only the hottest. Later versions
// of Node refuse the flag.
if (process.version.startsWith('v20.')) process.execArgv.push('--interrupt-budget=1000000');
// No core is free for V8's helper threads, in a worker or in a command that it starts.
process.env.NODE_OPTIONS ??= '--v8-pool-size=1';

/** All packages in one run, so that no core idles while one package ends. */
export default {
  projects: ['<rootDir>/packages/*'],
  // Many tests wait for a process or a timer.
  maxWorkers: Math.min(availableParallelism() + 1, 8),
  // A large worker is slow to fork.
  workerIdleMemoryLimit: '400MB',
  testTimeout: preset.testTimeout,
};
