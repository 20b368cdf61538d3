// The first process in the sandbox, bundled on its own. It starts every command, so that all share
// one network and one set of processes, and none pays for setting the sandbox up.
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { codeOf, messageOf } from '../../../base/errors.js';
import type { Command, Process } from '../../environment.js';
import { Host } from '../../host.js';
import { lineOf, type Briefing, type Greeting, type Order, type Report } from '../wire.js';
import { serveProxy } from './proxy.js';

const briefing = JSON.parse(process.argv[2] ?? '') as Briefing;
const host = new Host();
const started = new Map<string, Pick<Process, 'stop'>>();
const report = (message: Report) => process.stdout.write(lineOf(message));

// Out of the way of `pkill node`, with which a model ends its server.
process.title = 'sandbox';

function knock(greeting: Greeting) {
  const socket = connect({ path: briefing.gate, allowHalfOpen: 'host' in greeting });
  socket.write(lineOf(greeting));
  // Longhaul may hang up at any time, even after `pipeline` has stopped listening.
  return socket.on('error', () => {});
}

function start(id: string, command: Command): void {
  const { stdin, stdout, stderr, exited, stop } = host.spawn(command);
  started.set(id, { stop });
  if (stdin) pipeline(knock({ id, stream: 'stdin' }), stdin, () => {});
  pipeline(stdout, knock({ id, stream: 'stdout' }), () => {});
  pipeline(stderr, knock({ id, stream: 'stderr' }), () => {});
  exited.then(
    (exitCode) => report({ id, exitCode }),
    (error) => report({ id, failure: messageOf(error), code: codeOf(error) }),
  );
}

async function stop(id: string): Promise<void> {
  await started.get(id)?.stop();
  started.delete(id);
  report({ id, stopped: true });
}

createInterface({ input: process.stdin })
  .on('line', (line) => {
    const order = JSON.parse(line) as Order;
    if ('start' in order) start(order.id, order.start);
    else void stop(order.id);
  })
  .on('close', () => void host.endProcesses().finally(() => process.exit()));

void serveProxy(knock, briefing.forwarded).then((proxyPort) => report({ proxyPort }));
