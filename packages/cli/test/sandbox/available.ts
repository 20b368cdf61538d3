import { describe } from '@jest/globals';
import { whyNoSandbox } from '../../src/workspace/sandbox/platform.js';

const problem = await whyNoSandbox({ project: '/nowhere', env: process.env });
if (problem && process.env.LONGHAUL_REQUIRE_SANDBOX) throw new Error(problem);

/** Tests of the real sandbox. Where there is none, they say so and do not run. */
export function inSandbox(subject: string, tests: () => void) {
  if (!problem) return describe(subject, tests);
  process.stderr.write(`Not run, for want of a sandbox: ${subject}. ${problem}\n`);
  describe.skip(subject, tests);
}
