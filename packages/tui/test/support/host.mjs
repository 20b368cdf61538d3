// The least that a host can be. Its argument says what it does about SIGTERM.
import { EventBus } from '@longhaul/core';
import { openDashboard } from '../../dist/index.js';

const events = new EventBus();
const say = (message) => events.publish({ type: 'notice.raised', level: 'info', message });

const orders = {
  throw: () => setImmediate(() => JSON.parse('a crash')),
  reject: () => Promise.reject(new Error('a crash')),
  exit: () => process.exit(7),
  // Long enough for the frame that this very key causes to be over.
  timers: () => setTimeout(() => say(`active: ${process.getActiveResourcesInfo()}.`), 500).unref(),
  close: () => dashboard.close(),
};

if (process.argv[2] === 'handles') process.once('SIGTERM', () => say('shutting down'));

const dashboard = openDashboard({ events, send: ({ text }) => orders[text]() });
say(`pid ${process.pid} is ready`);
await dashboard.closed;
console.log('closed');
