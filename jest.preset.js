/** What every package's tests share. Siblings resolve to their builds, as they do for users. */
export default {
  testMatch: ['<rootDir>/test/**/*.test.ts'],
  testRunner: '<rootDir>/../../tools/testkit/src/jest/runner.cjs',
  transform: {},
  testTimeout: 60_000,
};
