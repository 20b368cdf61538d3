import preset from '../../jest.preset.js';

/** The suite against a real llama.cpp server. It needs `llama-server` on PATH. */
export default { ...preset, testMatch: ['<rootDir>/test/llama/*.llama.ts'], testTimeout: 300_000 };
