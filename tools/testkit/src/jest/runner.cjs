// Jest would load every module anew for each test file, into a context that Node never frees. This
// has Node load them, once a worker. So test files share modules and globals, and mock neither.
// @ts-expect-error It ships no types.
const { default: runFile } = require('jest-circus/runner');
const { register } = require('node:module');
const { pathToFileURL } = require('node:url');

register('./typescript.js', pathToFileURL(__filename));
process.setSourceMapsEnabled(true);

// Circus expects to be loaded for one file, so its state and handlers are reset after each. It ships
// two copies, and the first to load reports uncaught errors: that must be the one that runs tests.
require(require.resolve('jest-circus').replace(/index\.js$/, 'jestAdapterInit.js'));
const spare = require('jest-circus');
const handlers = Reflect.get(globalThis, Symbol.for('EVENT_HANDLERS'));
const ownHandlers = handlers.length;
let state = {};

const environment = {
  global: globalThis,
  /** @param {unknown} _ @param {object} current */
  handleTestEvent: (_, current) => void (state = current),
};

const loaders = {
  requireInternalModule: require,
  unstable_shouldLoadAsEsm: () => true,
  /** @param {string} path */
  async unstable_importModule(path) {
    const { addCleanUps } = await import('./clean-ups.js');
    addCleanUps();
    await import(pathToFileURL(path).href);
  },
};

/** @type {(...args: [unknown, unknown, unknown, object, string, unknown]) => Promise<unknown>} */
module.exports = async (globalConfig, config, _, runtime, path, report) => {
  // Jest's formatter knows only the source maps of its own transforms.
  Reflect.deleteProperty(Error, 'prepareStackTrace');
  try {
    const native = Object.assign(Object.create(runtime), loaders);
    return await runFile(globalConfig, config, environment, native, path, report);
  } finally {
    spare.resetState();
    Object.assign(state, spare.getState());
    handlers.length = ownHandlers;
  }
};
