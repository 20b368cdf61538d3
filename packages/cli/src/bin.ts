#!/usr/bin/env node
import { main } from './main.js';

// Exit now, and not when the last idle connection has timed out.
process.exit(await main(process.argv.slice(2)));
