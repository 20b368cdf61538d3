import type { Prefix } from './prompt.js';
import { Refusal } from './refusal.js';

export interface CacheRules {
  /** Anthropic caches only up to a marker; others cache every beginning. */
  needsMarkers: boolean;
  /** A shorter prefix is not cached. */
  minimum: number;
  /** How long an entry lasts after its last use, unless its marker asks for an hour. */
  minutes: number;
  /** A change of this misses the whole cache. */
  scope: unknown;
  /** A change of this misses all but the tools and the system prompt. */
  settings?: unknown;
}

export interface CacheUse {
  read: number;
  written: number;
  /** The part of `written` that lasts an hour. */
  writtenForHour: number;
}

const MAX_MARKERS = 4;
const LOOK_BACK = 20;

/** Anthropic's rules. A request that names no `tool_choice` has chosen `auto`. */
export function markedCache(model: string, toolChoice: unknown, thinking: unknown): CacheRules {
  const isAuto = toolChoice == null || /^(\{"type":)?"auto"\}?$/.test(JSON.stringify(toolChoice));
  const settings = [isAuto || toolChoice, thinking];
  return { needsMarkers: true, minimum: 1024, minutes: 5, scope: model, settings };
}

export function checkMarkers(prefixes: Prefix[]): void {
  const lives = prefixes.flatMap(({ marker }) => (marker ? [marker.ttl ?? '5m'] : []));
  if (lives.length > MAX_MARKERS) {
    const found = `Found ${lives.length}.`;
    throw new Refusal(
      `A maximum of ${MAX_MARKERS} blocks with cache_control may be provided. ${found}`,
    );
  }
  if (/5m.*1h/.test(lives.join())) {
    throw new Refusal(
      "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block.",
    );
  }
}

export class PromptCache {
  readonly #entries = new Map<string, { usedAt: number; minutes: number }>();

  /** Reads the longest beginning that is cached, and writes what comes after it. */
  use(prefixes: Prefix[], rules: CacheRules, now: number): CacheUse {
    const [scope, settings] = [JSON.stringify(rules.scope), JSON.stringify(rules.settings)];
    const keyOf = ({ hash, isPreamble }: Prefix) => [hash, scope, isPreamble || settings].join();
    const isEnd = ({ marker, tokens }: Prefix) =>
      tokens >= rules.minimum && (!rules.needsMarkers || Boolean(marker));

    const hit = prefixes.findLast((prefix, index) => {
      const entry = this.#entries.get(keyOf(prefix));
      if (!entry || now - entry.usedAt > entry.minutes * 60_000) return false;
      if (!prefixes.slice(index, index + LOOK_BACK + 1).some(isEnd)) return false;
      entry.usedAt = now;
      return true;
    });
    const ends = prefixes.filter(isEnd);
    const lastsAnHour = ({ marker }: Prefix) => marker?.ttl === '1h';
    for (const end of ends) {
      this.#entries.set(keyOf(end), {
        usedAt: now,
        minutes: lastsAnHour(end) ? 60 : rules.minutes,
      });
    }
    const read = hit?.tokens ?? 0;
    const upTo = (end: Prefix | undefined) => Math.max((end?.tokens ?? 0) - read, 0);
    return { read, written: upTo(ends.at(-1)), writtenForHour: upTo(ends.findLast(lastsAnHour)) };
  }
}
