export { afterTest } from './after-test.js';
export { findChromium, launchChromium } from './browser.js';
export { listen, type Listening } from './listen.js';
export { parrotModel, type ParrotReply } from './parrot-model.js';
export { scratchDir } from './scratch-dir.js';
export type {
  Api,
  ChatMessage,
  ChatRequest,
  ReceivedRequest,
  Script,
  ScriptedCall,
  ScriptedReply,
  Turn,
} from './strict-server/script.js';
export {
  CANNED_SUMMARY,
  startStrictServer,
  type StrictServer,
  type StrictServerOptions,
} from './strict-server/server.js';
export { KEYS, PseudoTerminal, Screen, StreamTerminal, type TerminalOptions } from './terminal.js';
export { waitFor } from './wait-for.js';
