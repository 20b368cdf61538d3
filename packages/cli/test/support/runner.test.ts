import { expect, test } from '@jest/globals';
import { scratchDir } from '@longhaul/testkit';
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import preset from '../../../../jest.preset.js';

const JEST = createRequire(import.meta.url).resolve('jest/bin/jest');
const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));

const CASES = `import { expect, test } from '@jest/globals';
const moment = () => new Promise<void>((resolve) => setTimeout(resolve, 5));
test('passes', () => expect(1).toBe(1));
test('is wrong', () => expect(1).toBe(2));
test('hangs', () => new Promise(() => {}), 10);
test('throws aside', () => (setTimeout(() => { throw new Error(); }), moment()));
test('rejects aside', () => (Promise.reject(new Error()), moment()));`;

test('the runner sees every kind of failure, in each file that it runs', () => {
  const rootDir = scratchDir({
    'test/a.test.ts': CASES,
    'test/b.test.ts': CASES,
    // The largest file runs first.
    'test/broken.test.ts': `${CASES}\ntest.only('is left', () => {});\nthrow new Error();`,
  });
  const testRunner = preset.testRunner.replace('<rootDir>', PACKAGE);
  const config = JSON.stringify({ ...preset, rootDir, testRunner, cacheDirectory: scratchDir() });
  const { status, stdout } = spawnSync(process.execPath, [JEST, '-i', '--json', '-c', config]);

  const { testResults: files, numRuntimeErrorTestSuites } = JSON.parse(stdout);
  const outcomes = ['passed', 'failed', 'failed', 'failed', 'failed'];
  expect([status, numRuntimeErrorTestSuites]).toEqual([1, 1]);
  expect(files.map((file) => file.assertionResults.map((it) => it.status))).toEqual([
    [],
    outcomes,
    outcomes,
  ]);
  expect(files[2].assertionResults[1].failureMessages[0]).toMatch(/\.test\.ts:4:/);
});
