import { once } from 'node:events';
import http from 'node:http';
import net, { type AddressInfo, type Socket } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { messageOf } from '../../../base/errors.js';
import { isLoopback, REFUSED } from '../network.js';
import { firstLine, splice, type Greeting } from '../wire.js';

type Knock = (greeting: Greeting) => Socket;

/**
 * Serves the HTTP proxy that commands are pointed to, and gives its port. It only speaks the
 * protocol: whether a host may be reached is for Longhaul to say, outside.
 */
export async function serveProxy(knock: Knock, forwarded: number[]): Promise<number> {
  async function throughGate(host: string, port: number): Promise<Socket> {
    const socket = knock({ host, port });
    const objection = await firstLine(socket);
    if (objection === null) return socket;
    socket.destroy();
    throw new Error(String(objection));
  }

  /** The run's own servers come before the host's. */
  async function reach(url: string, defaultPort: number): Promise<Socket> {
    const target = new URL(url);
    const [host, port] = [target.hostname.replace(/^\[|\]$/g, ''), +target.port || defaultPort];
    if (!isLoopback(host)) return throughGate(host, port);
    const own = net.connect({ host, port, allowHalfOpen: true });
    return once(own, 'connect').then(
      () => own,
      () => throughGate(host, port),
    );
  }

  const proxy = http.createServer({ requestTimeout: 0 }, (request, response) => {
    const { url = '', method, headers } = request;
    const relay = (socket: Socket) => {
      const path = url.replace(/^\w+:\/\/[^/]*\/?/, '/');
      const createConnection = () => socket.resume();
      const onward = http.request({ method, path, headers, createConnection }, (reply) => {
        response.writeHead(reply.statusCode ?? 502, reply.rawHeaders);
        pipeline(reply, response, () => socket.destroy());
      });
      request.pipe(onward.on('error', () => response.destroy()));
      response.on('close', () => socket.destroy());
    };
    reach(url, 80)
      .then(relay)
      .catch((error) => response.writeHead(statusFor(error)).end(`${messageOf(error)}\n`));
  });

  proxy.on('connect', ({ url }: http.IncomingMessage, client: Duplex, head: Buffer) => {
    client.on('error', () => {}).unshift(head);
    // A scheme with no default port, so that none is dropped.
    reach(`tcp://${url}`, 443).then(
      (socket) => {
        client.write('HTTP/1.1 200 OK\r\n\r\n');
        splice(client, socket);
      },
      (error) =>
        client.end(`HTTP/1.1 ${statusFor(error)} Not connected\r\n\r\n${messageOf(error)}\n`),
    );
  });

  for (const port of forwarded) {
    const forward = (client: Socket) => {
      client.on('error', () => {});
      throughGate('localhost', port).then(
        (socket) => splice(client, socket),
        () => client.destroy(),
      );
    };
    const server = net.createServer({ allowHalfOpen: true }, forward);
    server.on('error', () => {}).listen(port, '127.0.0.1');
  }

  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return (proxy.address() as AddressInfo).port;
}

const statusFor = (error: unknown) => (messageOf(error).startsWith(REFUSED) ? 403 : 502);
