import { BlockList, isIP } from 'node:net';
import { UsageError } from '../../base/errors.js';

/** The proxy that the usual variables name for this address, if any. */
export function proxyFor(
  target: URL,
  env: Readonly<Record<string, string | undefined>>,
): URL | undefined {
  const names = [`${target.protocol.slice(0, -1)}_proxy`, 'all_proxy'];
  const variable = names
    .flatMap((name) => [name, name.toUpperCase()])
    .find((name) => env[name]?.trim());
  const value = variable && env[variable]?.trim();
  const exemptions = (env.no_proxy || env.NO_PROXY || '').toLowerCase().split(/[\s,]+/);
  if (!value || exemptions.some((entry) => entry && exempts(entry, target))) return undefined;

  const address = value.includes('://') ? value : `http://${value}`;
  const proxy = URL.canParse(address) ? new URL(address) : undefined;
  const usable = proxy && ['http:', 'https:'].includes(proxy.protocol);
  // A proxy on another machine cannot reach this one's loopback.
  if (isLoopback(target) && !(usable && isLoopback(proxy))) return undefined;
  if (usable) return proxy;
  throw new UsageError(
    `${variable} must be an http:// or https:// proxy. Change it, or add ${target.hostname} to NO_PROXY.`,
  );
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostname);
}

/** An entry is `*`, a range of addresses, or a host with its subdomains and perhaps a port. */
function exempts(entry: string, { hostname, port, protocol }: URL): boolean {
  const unbracketed = hostname.replace(/^\[|\]$/g, '');
  if (entry === '*') return true;
  if (entry.includes('/')) return inRange(unbracketed, entry);
  const withPort = `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
  const domain = entry.replace(/^\*?\./, '');
  return [unbracketed, hostname, withPort].some(
    (host) => host === domain || host.endsWith(`.${domain}`),
  );
}

function inRange(address: string, range: string): boolean {
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(range) ?? [];
  const version = isIP(network);
  if (version === 0 || version !== isIP(address)) return false;
  const [family, width] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const list = new BlockList();
  list.addSubnet(network, Math.min(Number(bits), width), family);
  return list.check(address, family);
}
