#!/usr/bin/env node
import { main } from './main.js';

const code = await main(process.argv.slice(2));
// Exit once the output is written, and not when the last idle connection has timed out.
const flush = (stream: NodeJS.WriteStream) => new Promise((done) => stream.write('', done));
await Promise.all([flush(process.stdout), flush(process.stderr)]);
process.exit(code);
