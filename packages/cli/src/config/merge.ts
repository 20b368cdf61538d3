import { configSchema, type Config, type Settings } from './schema.js';

export interface Layer {
  settings: Settings;
  /** Names the file, variable or flag that gave a key. */
  origin: (key: string) => string;
  /** The provider that this layer's bare address may also stand for. */
  suits?: Settings['provider'];
}

export interface Merged {
  config: Config;
  /** By dotted key. A key that is not here has its default. */
  origins: Map<string, string>;
}

/** Settings that belong to one endpoint, and that must not follow the user to another. */
const OF_ENDPOINT = ['provider', 'base_url', 'api', 'api_key_env', 'headers', 'extra_body'];
export const SECTIONS = ['behavior', 'permissions', 'sandbox', 'prices', 'mcp', 'hooks'];

/** Later layers win, key by key. Permission rules and the sandbox's lists add up. */
export function merge(layers: Layer[]): Merged {
  const merged: Record<string, unknown> = {};
  const origins = new Map<string, string>();

  for (const [i, layer] of layers.entries()) {
    const superseded = layers.slice(i + 1).some((later) => namesAnotherEndpoint(layer, later));
    for (const [name, value] of Object.entries(layer.settings)) {
      if (superseded && OF_ENDPOINT.includes(name)) continue;
      if (!SECTIONS.includes(name)) {
        merged[name] = value;
        origins.set(name, layer.origin(name));
        continue;
      }
      const section = (merged[name] ??= Object.create(null)) as Record<string, unknown>;
      for (const [member, setting] of Object.entries<unknown>(value as Record<string, unknown>)) {
        const key = `${name}.${member}`;
        const addsUp =
          ['permissions', 'sandbox'].includes(name) &&
          [section[member], setting].every(Array.isArray);
        section[member] = addsUp ? [section[member], setting].flat() : setting;
        origins.set(key, addsUp ? `${origins.get(key)}, ${layer.origin(key)}` : layer.origin(key));
      }
    }
  }
  return { config: configSchema.parse(merged), origins };
}

const bare = (url = '') => url.replace(/\/+$/, '');

function namesAnotherEndpoint(earlier: Layer, { settings: later }: Layer): boolean {
  const { provider, base_url } = earlier.settings;
  if (!provider && !base_url) return false;
  if (later.base_url) return bare(later.base_url) !== bare(base_url);
  return later.provider !== undefined && later.provider !== (provider ?? earlier.suits);
}
