import { credentialsIn } from '../base/credentials.js';
import { UsageError } from '../base/errors.js';
import { fillVariables } from '../base/variables.js';
import { isClaude, needsResponses } from './catalogue/lookup.js';
import { proxyFor } from './http/proxy-settings.js';
import { PROVIDER_NAMES, PROVIDERS, type Api, type ProviderName } from './providers.js';

export interface EndpointSettings {
  provider?: ProviderName;
  baseUrl?: string;
  api?: Api;
  /** The variable that holds the key, in place of the preset's. */
  apiKeyEnv?: string;
  headers?: Record<string, string>;
  extraBody?: Record<string, unknown>;
}

/** Where requests go and what they carry. It holds the key: show only `label` and `baseUrl`. */
export interface Endpoint {
  provider?: ProviderName;
  api: Api;
  /** The preset's name, or else the host. */
  label: string;
  /** Without a query or a final slash. */
  baseUrl: string;
  /** The configured URL's query, such as Azure's `api-version`. */
  query: Record<string, string>;
  keyVariable?: string;
  /** By lower-case name, the key among them. */
  headers: Record<string, string>;
  extraBody: Record<string, unknown>;
  proxy?: URL;
  /** Values to blank out of whatever a server says back. */
  secrets: string[];
}

type Environment = Readonly<Record<string, string | undefined>>;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~]*$/;

export function resolveEndpoint(settings: EndpointSettings, env: Environment): Endpoint {
  const usual = settings.api === 'messages' ? 'anthropic' : 'openai';
  const url = parseBaseUrl(settings.baseUrl ?? PROVIDERS[settings.provider ?? usual].baseUrl);
  const owner = ownerOf(url);
  const provider = settings.provider ?? owner;
  const extraBody = settings.extraBody ?? {};
  // Extra fields were written for chat completions, and another protocol would refuse them.
  const native = owner && Object.keys(extraBody).length === 0 ? PROVIDERS[owner].native : undefined;
  const api = settings.api ?? native ?? 'chat';
  const own = checkHeaders(
    fillVariables(settings.headers ?? {}, env, (name) => {
      throw new UsageError(`[headers] names the variable ${name}, which is not set.`);
    }),
  );
  const { keyVariable, key } = findKey({ ...settings, provider, headers: own }, url, env);
  const headers = { ...headersFor(api, provider, own.authorization ? undefined : key), ...own };
  const query = Object.fromEntries(url.searchParams);
  return {
    provider,
    api,
    label: provider ? PROVIDERS[provider].label : url.host,
    baseUrl:
      url.origin + url.pathname.replace(/(\/chat\/completions|\/responses|\/messages)?\/*$/, ''),
    query,
    keyVariable,
    headers,
    extraBody,
    proxy: proxyFor(url, env),
    secrets: [headers, query].flatMap(credentialsIn),
  };
}

/** For the user who has left `api` unset, if this model would do better on its maker's protocol. */
export function protocolNotice(
  { api, provider, label }: Endpoint,
  model: string,
): string | undefined {
  // OpenRouter passes caching and reasoning through, and the other presets have no such models.
  if (api !== 'chat' || (provider && !PROVIDERS[provider].native)) return undefined;
  const advice = (better: Api, loss: string) =>
    `On chat completions, ${model} ${loss}. If ${label} offers it, use --api ${better}; --api chat ends this notice.`;
  if (isClaude(model)) return advice('messages', 'may lose its prompt cache and its thinking');
  return needsResponses(model)
    ? advice('responses', 'loses its reasoning between steps, or does not reason at all')
    : undefined;
}

/** The name of every variable that may hold a key, whichever provider is in use. */
export function secretVariables({ apiKeyEnv }: EndpointSettings): string[] {
  const names = [apiKeyEnv, ...Object.values(PROVIDERS).map(({ keyVariable }) => keyVariable)];
  return [...new Set(names.filter((name) => name !== undefined))];
}

function headersFor(api: Api, provider?: ProviderName, key?: string): Record<string, string> {
  const bearer = key && { authorization: `Bearer ${key}` };
  if (api !== 'messages') return { ...bearer };
  // The other presets take their key as they do on chat completions.
  const own = key && (provider ?? 'anthropic') === 'anthropic' ? { 'x-api-key': key } : bearer;
  return { 'anthropic-version': '2023-06-01', ...own };
}

function parseBaseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // The text is not quoted back: a key pasted into the wrong place would be printed.
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new UsageError(
      'The base URL must be a full http:// or https:// address, such as http://localhost:8080/v1.',
    );
  }
  if (url.username || url.password) {
    throw new UsageError(
      'The base URL must not hold a user name or password. Set an Authorization header instead.',
    );
  }
  return url;
}

/** The hosted provider that this address belongs to. */
function ownerOf(url: URL): ProviderName | undefined {
  const hostname = url.hostname.replace(/\.$/, '');
  return PROVIDER_NAMES.find(
    (name) => !PROVIDERS[name].local && new URL(PROVIDERS[name].baseUrl).hostname === hostname,
  );
}

function findKey(
  { provider, apiKeyEnv, headers = {} }: EndpointSettings,
  url: URL,
  env: Environment,
) {
  const preset = provider && PROVIDERS[provider];
  const keyVariable = apiKeyEnv ?? (preset ?? PROVIDERS.openai).keyVariable;
  if (keyVariable === undefined) return {};

  const owner = ownerOf(url);
  if (!apiKeyEnv && owner && owner !== provider) {
    throw new UsageError(
      `${url.host} belongs to ${PROVIDERS[owner].label}, so ${keyVariable} is not sent there. ` +
        `Use --provider ${owner}.`,
    );
  }

  const key = env[keyVariable]?.trim();
  const inHeaders =
    'authorization' in headers || Object.keys(headers).some((name) => /api-?key/.test(name));
  const required = apiKeyEnv !== undefined || (preset && !preset.local && !inHeaders);
  if (!key && required) {
    throw new UsageError(`No key for ${preset?.label ?? url.host}: set ${keyVariable}.`);
  }
  if (key && !HEADER_VALUE.test(key)) {
    throw new UsageError(`${keyVariable} holds a line break or a character that no key has.`);
  }
  return { keyVariable, key };
}

function checkHeaders(headers: Record<string, string>): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]): [string, string] => {
    if (HEADER_NAME.test(name) && HEADER_VALUE.test(value)) return [name.toLowerCase(), value];
    throw new UsageError(`The header ${JSON.stringify(name)} holds a character that HTTP forbids.`);
  });
  return Object.fromEntries(entries);
}
