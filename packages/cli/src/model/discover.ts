import { asker, askOnce } from './discovery/ask.js';
import { knownWindow } from './discovery/known-windows.js';
import { entriesOf, findEntry, idOf, priceIn, windowIn } from './discovery/listing.js';
import { PROBES, type Finding } from './discovery/local-servers.js';
import type { Endpoint } from './endpoint.js';
import { failureOf, isFault } from './errors/fault.js';
import type { Price } from './model.js';
import { PROVIDERS } from './providers.js';

export interface ModelFacts {
  contextWindow: number;
  windowSource: 'server' | 'table' | 'assumed';
  price?: Price;
  notice?: string;
}

export interface Listing {
  names: string[];
  /** Why the endpoint gave no list. */
  problem?: string;
}

const ASSUMED_WINDOW = 128_000;

/** What the endpoint's host tells about a model, or else what is known of it. Never rejects. */
export async function describeModel(
  endpoint: Endpoint,
  name: string,
  signal: AbortSignal,
): Promise<ModelFacts> {
  const entries = entriesOf(await asker(endpoint, endpoint.baseUrl, signal)('/models'));
  const entry = findEntry(entries, name);
  const price = priceIn(entry);
  // A server with one model serves it under any name.
  const listed = windowIn(entries.length === 1 ? entries[0] : entry);
  const { window, assumed, notice }: Finding = listed
    ? { window: listed }
    : await probe(endpoint, name, signal);
  if (window) return { contextWindow: window, windowSource: 'server', price, notice };
  if (assumed) return { contextWindow: assumed, windowSource: 'assumed', price, notice };

  // A local server loads whatever size it was told to, not the model's own.
  const local = endpoint.provider && PROVIDERS[endpoint.provider].local;
  const known = local ? undefined : knownWindow(name);
  if (known) return { contextWindow: known, windowSource: 'table', price };
  return {
    contextWindow: ASSUMED_WINDOW,
    windowSource: 'assumed',
    price,
    notice: `The context window of ${name} is not known, so 128k is assumed. Set it with --context-window.`,
  };
}

/** The names that the server offers, sorted. Never rejects. */
export async function listModels(endpoint: Endpoint, signal: AbortSignal): Promise<Listing> {
  const answer = await askOnce(endpoint, `${endpoint.baseUrl}/models`, signal);
  if (isFault(answer)) return { names: [], problem: failureOf(answer, endpoint).message };
  return { names: [...new Set(entriesOf(answer.json).map(idOf).filter(Boolean))].sort() };
}

/** Behind a bare base URL there may be any of the local servers. */
async function probe(endpoint: Endpoint, name: string, signal: AbortSignal): Promise<Finding> {
  const ask = asker(endpoint, endpoint.baseUrl.replace(/\/v1$/, ''), signal);
  const probes = Object.entries(PROBES).filter(([kind]) => kind === (endpoint.provider ?? kind));
  const findings = await Promise.all(probes.map(([, run]) => run(ask, name)));
  return findings.find(Boolean) ?? {};
}
