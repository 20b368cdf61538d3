import { knownTraits, isClaude } from './catalogue/lookup.js';
import { asker, askOnce } from './discovery/ask.js';
import { entriesOf, findEntry, idOf, traitsIn, windowIn } from './discovery/listing.js';
import { PROBES, type Finding } from './discovery/local-servers.js';
import type { Endpoint } from './endpoint.js';
import { failureOf, isFault, type Fault } from './errors/fault.js';
import { fieldsOf, textOf, type Fields } from '../base/json.js';
import type { Traits } from './model.js';
import { PROVIDERS } from './providers.js';

export interface ModelFacts extends Traits {
  contextWindow: number;
  windowSource: 'server' | 'table' | 'assumed';
  notice?: string;
}

export interface Listing {
  names: string[];
  /** Why the endpoint gave no list. */
  problem?: string;
}

const ASSUMED_WINDOW = 128_000;
const MAX_PAGES = 20;

/** What is known of a model at this endpoint without asking. */
export function expectedTraits({ provider, api }: Endpoint, name: string): Traits {
  // A local server loads whatever size it was told to, not the model's own, and charges nothing.
  if (provider && PROVIDERS[provider].local) return {};
  // Those who offer a maker's own protocol, as Azure and Bedrock do, charge the maker's prices.
  const maker = isClaude(name) ? 'anthropic' : 'openai';
  return knownTraits(name, provider ?? (api === 'chat' ? undefined : maker));
}

/** What the endpoint's host tells about a model, or else what is known of it. Never rejects. */
export async function describeModel(
  endpoint: Endpoint,
  name: string,
  signal: AbortSignal,
): Promise<ModelFacts> {
  const listing = await fetchListing(endpoint, signal);
  const entries = isFault(listing) ? [] : listing;
  const entry = findEntry(entries, name);
  const expected = expectedTraits(endpoint, name);
  const traits = { ...expected, ...traitsIn(entry) };
  // A server with one model serves it under any name.
  const listed = windowIn(entries.length === 1 ? entries[0] : entry);
  const { window, assumed, notice }: Finding = listed
    ? { window: listed }
    : await probe(endpoint, name, signal);
  if (window) return { ...traits, contextWindow: window, windowSource: 'server', notice };
  if (assumed) return { ...traits, contextWindow: assumed, windowSource: 'assumed', notice };
  if (expected.contextWindow)
    return { ...traits, contextWindow: expected.contextWindow, windowSource: 'table' };
  return {
    ...traits,
    contextWindow: ASSUMED_WINDOW,
    windowSource: 'assumed',
    notice: `The context window of ${name} is not known, so 128k is assumed. Set it with --context-window.`,
  };
}

/** The names that the server offers, sorted. Never rejects. */
export async function listModels(endpoint: Endpoint, signal: AbortSignal): Promise<Listing> {
  const listing = await fetchListing(endpoint, signal);
  if (isFault(listing)) return { names: [], problem: failureOf(listing, endpoint).message };
  return { names: [...new Set(listing.map(idOf).filter(Boolean))].sort() };
}

/** The entries of /models, which Anthropic gives a page at a time. */
async function fetchListing(endpoint: Endpoint, signal: AbortSignal): Promise<Fields[] | Fault> {
  const entries: Fields[] = [];
  for (let page = 0, query = ''; page < MAX_PAGES; page++) {
    const answer = await askOnce(endpoint, `${endpoint.baseUrl}/models${query}`, signal);
    if (isFault(answer)) return page === 0 ? answer : entries;
    entries.push(...entriesOf(answer.json));
    if (fieldsOf(answer.json).has_more !== true) break;
    query = `?limit=1000&after_id=${encodeURIComponent(textOf(entries.at(-1)?.id))}`;
  }
  return entries;
}

/** Behind a bare base URL there may be any of the local servers. */
async function probe(endpoint: Endpoint, name: string, signal: AbortSignal): Promise<Finding> {
  const ask = asker(endpoint, endpoint.baseUrl.replace(/\/v1$/, ''), signal);
  const probes = Object.entries(PROBES).filter(([kind]) => kind === (endpoint.provider ?? kind));
  const findings = await Promise.all(probes.map(([, run]) => run(ask, name)));
  return findings.find(Boolean) ?? {};
}
