import { hash, type Hash } from './fingerprint/hash.js';

const MAX_TRAIL = 64;

/**
 * Adds a state to the trail of those that the caller's world has been in. Gives 0 if it has not
 * moved, 1 if the state is new, and otherwise one more for each return to it since the last new one.
 */
export function visit(trail: Hash[], world: string | undefined): number {
  if (typeof world !== 'string') return 0;
  const state = hash(world);
  if (state === trail.at(-1)) return 0;
  if (trail.push(state) > MAX_TRAIL) trail.shift();
  // The first state that is reported may have been there all along.
  if (trail.length === 1) return 0;
  const newest = trail.findLastIndex((earlier, index) => trail.indexOf(earlier) === index);
  return 1 + trail.slice(newest + 1).filter((later) => later === state).length;
}
