import { TestEnvironment } from 'jest-environment-node';
import { createRequire } from 'node:module';

/** Jest's own `require` loads a module afresh for each test file. `requireOnce` is Node's. */
export default class extends TestEnvironment {
  /** @override */
  async setup() {
    await super.setup();
    this.global.requireOnce = createRequire(import.meta.url);
  }
}
