import { availableParallelism } from 'node:os';
import preset from './jest.preset.js';

// Every Node that a test starts would parse these, and no test leaves the machine.
delete process.env.NODE_EXTRA_CA_CERTS;
// Tests start thousands of processes, and a worker forks sooner with its memory in huge pages.
process.env.GLIBC_TUNABLES ??= 'glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1';
// Each file's code is optimised afresh and soon thrown away, so the workers spend less on that.
process.execArgv.push('--no-turbo-inlining', '--v8-pool-size=1');

/** All packages in one run, so that no core idles while one package ends. */
export default {
  projects: ['<rootDir>/packages/*'],
  // Many tests wait for a process or a timer.
  maxWorkers: Math.min(availableParallelism() + 2, 8),
  // A large worker is slow to fork.
  workerIdleMemoryLimit: '1500MB',
  testTimeout: preset.testTimeout,
};
