import { afterAll, afterEach } from '@jest/globals';
import { cleanUp } from '../after-test.js';
import { removeScratchDirs } from '../scratch-dir.js';

/** A helper is loaded once for many test files, so it cannot add hooks of its own. */
export function addCleanUps(): void {
  afterEach(cleanUp);
  afterAll(removeScratchDirs);
}
