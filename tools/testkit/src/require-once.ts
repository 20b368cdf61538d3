import { createRequire } from 'node:module';

/** Node's own `require`, even under jest, so that test files share what is slow to load. */
export const { requireOnce = createRequire(import.meta.url) } = globalThis as {
  requireOnce?: NodeJS.Require;
};
