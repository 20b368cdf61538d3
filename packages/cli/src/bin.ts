#!/usr/bin/env node
import { main } from './main.js';

const args = process.argv.slice(2);
// A task may mention a command, and a kill by that command's pattern must not find Longhaul.
process.title = 'longhaul';

// Exit now, and not when the last idle connection has timed out.
process.exit(await main(args));
