// Module hooks by which Node loads the tests and the sources.
import { transform } from 'esbuild';
import { existsSync, readFileSync } from 'node:fs';

const GLOBALS = 'afterAll, afterEach, beforeAll, beforeEach, describe, expect, test';
/** A `.cts` file becomes a module too, since Node 20 cannot `require` JSON from one that a hook gave it. */
const REQUIRE =
  "const require = process.getBuiltinModule('module').createRequire(import.meta.url);";

/** @type {import('node:module').ResolveHook} */
export function resolve(specifier, context, next) {
  if (specifier === '@jest/globals') {
    return next(`data:text/javascript,export const { ${GLOBALS} } = globalThis`);
  }
  const source = specifier.replace(/^(\..*\.c?)js$/, '$1ts');
  const isBuiltFromIt = source !== specifier && existsSync(new URL(source, context.parentURL));
  return next(isBuiltFromIt ? source : specifier);
}

/** @type {import('node:module').LoadHook} */
export async function load(url, context, next) {
  if (!/\.c?ts$/.test(url)) return next(url);
  const { code } = await transform(readFileSync(new URL(url)), {
    loader: 'ts',
    format: 'esm',
    target: 'es2023',
    banner: url.endsWith('.cts') ? REQUIRE : undefined,
    sourcefile: url,
    sourcemap: 'inline',
    sourcesContent: false,
  });
  return { format: 'module', source: code, shortCircuit: true };
}
