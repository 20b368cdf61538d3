import preset from '../../jest.preset.js';

export default {
  ...preset,
  moduleNameMapper: { ...preset.moduleNameMapper, '^zod$': '<rootDir>/test/support/zod.cjs' },
};
