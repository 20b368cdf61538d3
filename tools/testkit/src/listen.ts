import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';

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
  // `closeAllConnections` would miss the ones that became tunnels.
  const sockets = new Set<Socket>();
  server.on('connection', (socket) =>
    sockets.add(socket.on('close', () => sockets.delete(socket))),
  );
  await once(server, 'listening');
  const close = () =>
    new Promise<void>((resolve) => {
      server.close(() => resolve());
      for (const socket of sockets) socket.destroy();
    });
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server, close };
}
