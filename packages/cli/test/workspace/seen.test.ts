import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchDir } from '@longhaul/testkit';
import { Seen } from '../../src/workspace/seen.js';

test('what was read in a step that never completed counts from the next step on', () => {
  const seen = new Seen(join(scratchDir(), 'journal'));
  seen.beginStep();
  seen.onceShown(() => seen.noteText('a result', 'result'));
  expect(seen.hasText('a result')).toBe(false);
  seen.beginStep();
  expect(seen.hasText('a result')).toBe(true);
});
