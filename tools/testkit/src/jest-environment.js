import { TestEnvironment } from 'jest-environment-node';
import { AsyncLocalStorage } from 'node:async_hooks';
import { createRequire } from 'node:module';
import { runInContext } from 'node:vm';

/** The globals that hot code reads, and that no test replaces. */
const BUILT_INS =
  'Array, ArrayBuffer, Boolean, Buffer, Error, Function, JSON, Map, Math, Number, Object, Promise, ' +
  'Reflect, RegExp, Set, String, Symbol, Uint8Array, WeakMap, WeakSet, parseInt';

/**
 * Jest leaves a store enabled for each test file. Before Node 24 every promise pays for every such
 * store, so a worker would slow down with each file that it has run.
 * @type {Set<AsyncLocalStorage<unknown>>}
 */
const stores = new Set();
const { run } = AsyncLocalStorage.prototype;
AsyncLocalStorage.prototype.run = function (/** @type {unknown[]} */ ...args) {
  stores.add(this);
  return Reflect.apply(run, this, args);
};

export default class extends TestEnvironment {
  /** @override */
  async setup() {
    await super.setup();
    // Jest's own `require` loads a module afresh for each test file. This one is Node's.
    this.global.requireOnce = createRequire(import.meta.url);
    // Each read of a global goes through Jest's proxy, which can double a test's time. A constant's does not.
    if (this.context) runInContext(`const { ${BUILT_INS} } = globalThis;`, this.context);
  }

  /** @override */
  async teardown() {
    for (const store of stores) store.disable();
    stores.clear();
    await super.teardown();
  }
}
