// What Longhaul and the resident process in the sandbox say to each other, in lines of JSON.
import type { Duplex, Readable } from 'node:stream';
import type { Command } from '../environment.js';

const MAX_LINE_BYTES = 4096;

/** The resident's one argument. */
export interface Briefing {
  /** The socket at which Longhaul listens. */
  gate: string;
  /** Ports of the sandbox's loopback that stand for the host's. */
  forwarded: number[];
}

/** On the resident's standard input. When that ends, it ends all its processes and exits. */
export type Order = { id: string; start: Command } | { id: string; stop: true };

/** On the resident's standard output. A command could forge one, so none is trusted. */
export type Report =
  | { proxyPort: number }
  | { id: string; exitCode: number }
  | { id: string; failure: string; code?: string }
  | { id: string; stopped: true };

export const STREAMS = ['stdin', 'stdout', 'stderr'] as const;

/**
 * The first line of each connection to the gate. It is then one of a command's streams, or it
 * leads to a host, after a line that is `null` or says why not.
 */
export type Greeting =
  { id: string; stream: (typeof STREAMS)[number] } | { host: string; port: number };

export const lineOf = (message: Order | Report | Greeting | string | null) =>
  `${JSON.stringify(message)}\n`;

/** Takes one line of JSON from the stream, and leaves it paused with the rest unread. */
export function firstLine(stream: Readable): Promise<unknown> {
  return new Promise<string>((resolve, reject) => {
    let head = Buffer.alloc(0);
    const take = (chunk: Buffer) => {
      head = Buffer.concat([head, chunk]);
      const end = head.indexOf('\n');
      if (end < 0 && head.length < MAX_LINE_BYTES) return;
      stream.off('data', take).pause();
      stream.unshift(head.subarray(end + 1));
      resolve(head.toString('utf8', 0, Math.max(0, end)));
    };
    const closed = () => reject(new Error('the connection was closed'));
    stream.on('data', take).once('end', closed).once('close', closed);
  }).then(JSON.parse);
}

/** Joins two connections. Each may end its half alone, and a failure of one breaks both. */
export function splice(a: Duplex, b: Duplex): void {
  for (const [from, to] of [[a, b] as const, [b, a] as const]) {
    from.on('error', () => to.destroy()).pipe(to);
    from.on('close', () => (from.readableEnded ? to.end() : to.destroy()));
  }
}
