import { availableParallelism } from 'node:os';
import preset from './jest.preset.js';

/** All packages in one run, so that no core idles while one package ends. */
export default {
  projects: ['<rootDir>/packages/*'],
  // Many tests wait for a process or a timer.
  maxWorkers: Math.min(availableParallelism() + 2, 8),
  // A large worker is slow to fork, and tests start thousands of processes.
  workerIdleMemoryLimit: '300MB',
  testTimeout: preset.testTimeout,
};
