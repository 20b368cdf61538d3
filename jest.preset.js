/** What every package's tests share. Siblings resolve to their builds, as they do for users. */
export default {
  testMatch: ['<rootDir>/test/**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': ['$1.js', '$1.ts'] },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      { sourceMaps: true, jsc: { target: 'es2023', parser: { syntax: 'typescript' } } },
    ],
  },
  testEnvironment: '<rootDir>/../../tools/testkit/src/jest-environment.js',
  testTimeout: 60_000,
};
