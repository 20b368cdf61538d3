import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface Listening {
  /** Such as `http://127.0.0.1:41234`. */
  origin: string;
  server: Server;
  /** Drops open connections too. */
  close: () => Promise<void>;
}

/** An HTTP server on a free loopback port. */
export async function listen(handler: RequestListener): Promise<Listening> {
  // Idle connections stay open: on a loaded machine, closing one races with its next request.
  const server = createServer({ keepAliveTimeout: 0 }, handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () =>
    new Promise<void>((resolve) => {
      server.close(() => resolve());
      server.closeAllConnections();
    });
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server, close };
}
