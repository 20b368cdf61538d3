#!/usr/bin/env node
import { subscribe } from 'node:diagnostics_channel';
import { keepBytecode, main } from './load-bundle.js';

const args = process.argv.slice(2);
// A task may mention a command, and a kill by that command's pattern must not find Longhaul.
process.title = 'longhaul';

// V8 lets its heap grow to several times what is in use, which makes no step faster, and on Node 20
// it optimises more code than pays. It takes bytecode only under the flags that made it, so these
// wait until all has been loaded.
const optimiseAfter = (bytes: number) =>
  process.version.startsWith('v20.') ? `--interrupt-budget=${bytes}` : '';
const FRUGAL = `--semi-space-growth-factor=1 --heap-growing-percent=50 ${optimiseAfter(1_000_000)}`;
const USUAL = `--semi-space-growth-factor=2 --heap-growing-percent=0 ${optimiseAfter(67_584)}`;
const setFlags = (flags: string) => process.getBuiltinModule('node:v8').setFlagsFromString(flags);
let responses = 0;
subscribe('http.client.response.finish', () => ++responses === 2 && setFlags(FRUGAL));

const code = await main(args);
if (args[0] === 'run' && code === 0 && responses > 0) {
  setFlags(USUAL);
  keepBytecode();
}
// Exit now, and not when the last idle connection has timed out.
process.exit(code);
