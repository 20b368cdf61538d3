/**
 * The package's one CommonJS file. A `require` in a function is the only import that Node leaves
 * until it is needed, that needs no `await`, and that every bundler follows.
 */
/* eslint-disable @typescript-eslint/no-require-imports */

export = {
  o200k_base: (): unknown => require('tiktoken/encoders/o200k_base.json'),
  cl100k_base: (): unknown => require('tiktoken/encoders/cl100k_base.json'),
  registry: (): unknown => require('tiktoken/registry.json'),
};
