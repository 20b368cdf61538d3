import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stateError } from '../base/errors.js';
import { parseDuration } from '../base/duration.js';
import type { ConfigFile } from './file.js';
import type { Behavior, Config, Settings } from './schema.js';

/** One marker a path and content: an edit, or a copy in another project, is not trusted. */
function marker(stateDir: string, { path, text }: ConfigFile): string {
  return join(stateDir, 'trusted', createHash('sha256').update(`${path}\0${text}`).digest('hex'));
}

export function isTrusted(stateDir: string, file: ConfigFile): boolean {
  return existsSync(marker(stateDir, file));
}

export function trust(stateDir: string, file: ConfigFile): void {
  const path = marker(stateDir, file);
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, `${file.path}\n`, { mode: 0o600 });
  } catch (error) {
    throw stateError('record the trust', error);
  }
}

/** Which way is stricter. `either` marks a setting that neither spends nor permits anything. */
const STRICTER: Record<keyof Behavior, 'lower' | 'higher' | 'either'> = {
  max_steps: 'lower',
  token_budget: 'lower',
  max_cost: 'lower',
  max_time: 'lower',
  restarts: 'lower',
  retry_time: 'lower',
  stream_timeout: 'lower',
  max_context_tokens: 'lower',
  compaction_threshold: 'either',
  auto_compact: 'either',
  compaction_strategy: 'either',
  doom_loop_threshold: 'lower',
  doom_loop_window_size: 'higher',
  doom_loop_cooldown_ms: 'either',
  auto_prompt_for_loops: 'either',
  notifications: 'either',
};

/** The part of an untrusted file that only tightens `base`, and the keys that were left out. */
export function tighteningPart(settings: Settings, base: Config) {
  const { behavior = {}, permissions: { allow = [], ...restrictions } = {}, ...rest } = settings;
  const entries = Object.entries(behavior) as [keyof Behavior, unknown][];
  const tighter = entries.filter(([key, value]) => tightens(key, value, base.behavior[key]));
  const kept: Settings = { behavior: Object.fromEntries(tighter), permissions: restrictions };
  const ignored = [
    ...Object.keys(rest),
    ...entries.filter((entry) => !tighter.includes(entry)).map(([key]) => `behavior.${key}`),
    ...(allow.length > 0 ? ['permissions.allow'] : []),
  ];
  return { kept, ignored };
}

function tightens(key: keyof Behavior, value: unknown, base: unknown): boolean {
  if (STRICTER[key] === 'either' || base === undefined) return true;
  const size = (of: unknown) => (typeof of === 'string' ? parseDuration(of) : Number(of));
  return STRICTER[key] === 'lower' ? size(value) <= size(base) : size(value) >= size(base);
}
