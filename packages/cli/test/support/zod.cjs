// Most test files need zod's hundred modules, so a worker loads them once for all.
module.exports = globalThis.requireOnce('zod');
