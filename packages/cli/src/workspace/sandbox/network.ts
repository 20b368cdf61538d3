/** `[sandbox] network`: each entry is a host or `*.domain`, with a port or for any. */
export type Network = readonly string[] | 'all';

export const REFUSED = 'The sandbox refused';

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

export const isLoopback = (host: string) => LOOPBACK.includes(host);

/** Why the host may not be reached, if it may not. */
export function refusalOf(network: Network, host: string, port: number): string | undefined {
  const name = host.toLowerCase().replace(/\.$/, '');
  const covers = ({ host: listed, port: only = port }: Entry) =>
    only === port &&
    (listed === name ||
      (isLoopback(listed) && isLoopback(name)) ||
      (listed.startsWith('*.') && name.endsWith(listed.slice(1))));
  if (network === 'all' || network.map(parse).some(covers)) return undefined;

  const bracketed = name.includes(':') ? `[${name}]` : name;
  const entry = isLoopback(name) ? `localhost:${port}` : bracketed;
  return `${REFUSED} a connection to ${bracketed}:${port}. The user can add "${entry}" to \`[sandbox] network\`.`;
}

/** The host's own ports that are listed, which any program reaches, proxy or no proxy. */
export function forwardedPorts(network: Network): number[] {
  if (network === 'all') return [];
  return network.map(parse).flatMap(({ host, port }) => (isLoopback(host) && port ? port : []));
}

/** The hosts for which programs need no proxy: loopback, unless it may also mean the host's. */
export function directHosts(network: Network): string[] {
  const anyPort = ({ host, port }: Entry) => isLoopback(host) && !port;
  return network === 'all' || network.map(parse).some(anyPort)
    ? ['0.0.0.0']
    : [...LOOPBACK, '0.0.0.0'];
}

interface Entry {
  host: string;
  port?: number;
}

function parse(entry: string): Entry {
  const [, host = '', port] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(entry.toLowerCase()) ?? [];
  return { host, port: port ? Number(port) : undefined };
}
