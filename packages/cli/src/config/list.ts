import { maskedUrl } from '../base/credentials.js';
import { SECTIONS, type Merged } from './merge.js';
import { keysAt } from './validate.js';

export interface Setting {
  key: string;
  /** Null when it is not set. */
  value: unknown;
  origin: string;
}

/** Every setting and where it came from. Headers and variables may hold keys, so they are masked. */
export function listSettings({ config, origins }: Merged): Setting[] {
  const setting = (key: string, value: unknown): Setting => ({
    key,
    value: masked(key, value) ?? null,
    origin: origins.get(key) ?? 'default',
  });
  const values: Record<string, unknown> = config;

  return keysAt([]).flatMap((name) => {
    if (!SECTIONS.includes(name)) return setting(name, values[name]);
    const section = values[name] as Record<string, unknown>;
    // The members of `prices` and `mcp` have names of the user's choosing.
    const members = name === 'behavior' ? keysAt([name]) : Object.keys(section);
    if (members.length === 0) return setting(name, undefined);
    return members.map((member) => setting(`${name}.${member}`, section[member]));
  });
}

function masked(key: string, value: unknown): unknown {
  if (typeof value === 'string' && key.endsWith('url')) return maskedUrl(value);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const hidden = key === 'headers' || key === 'env';
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [name, hidden ? '…' : masked(name, inner)]),
  );
}
