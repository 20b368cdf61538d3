#!/usr/bin/env node
import { subscribe } from 'node:diagnostics_channel';
import { keepBytecode, main } from './load-bundle.js';

const args = process.argv.slice(2);
// A task may mention a command, and a kill by that command's pattern must not find Longhaul.
process.title = 'longhaul';

// V8 would let its space for new objects grow by 24 MB, which makes no step faster. It takes
// bytecode only under the flags that made it, so this waits until all has been loaded.
const setGrowth = (factor: number) =>
  process.getBuiltinModule('node:v8').setFlagsFromString(`--semi-space-growth-factor=${factor}`);
let responses = 0;
subscribe('http.client.response.finish', () => ++responses === 2 && setGrowth(1));

const code = await main(args);
if (args[0] === 'run' && code === 0 && responses > 0) {
  setGrowth(2);
  keepBytecode();
}
// Exit now, and not when the last idle connection has timed out.
process.exit(code);
