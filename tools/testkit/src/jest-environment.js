import { TestEnvironment } from 'jest-environment-node';
import { createRequire } from 'node:module';
import { runInContext } from 'node:vm';

/** The globals that hot code reads, and that no test replaces. */
const BUILT_INS =
  'Array, ArrayBuffer, Boolean, Buffer, Error, Function, JSON, Map, Math, Number, Object, Promise, ' +
  'Reflect, RegExp, Set, String, Symbol, Uint8Array, WeakMap, WeakSet, parseInt';

export default class extends TestEnvironment {
  /** @override */
  async setup() {
    await super.setup();
    // Jest's own `require` loads a module afresh for each test file. This one is Node's.
    this.global.requireOnce = createRequire(import.meta.url);
    // Each read of a global goes through Jest's proxy, which can double a test's time. A constant's does not.
    if (this.context) runInContext(`const { ${BUILT_INS} } = globalThis;`, this.context);
  }
}
