import preset from '../../jest.preset.js';

export default {
  ...preset,
  moduleNameMapper: { ...preset.moduleNameMapper, '^\\./encodings\\.cjs$': './encodings.cts' },
  transform: { '\\.c?ts$': preset.transform['\\.ts$'] },
};
