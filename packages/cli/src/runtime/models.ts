import { userConfigFile } from '../config/paths.js';
import type { Config } from '../config/schema.js';
import { createModel } from '../model/client.js';
import { describeModel, expectedTraits } from '../model/discover.js';
import { protocolNotice, resolveEndpoint } from '../model/endpoint.js';
import { defined } from '../base/json.js';
import type { Model, Price, Rates, Traits } from '../model/model.js';
import type { Clock } from '../base/clock.js';
import { parseDuration } from '../base/duration.js';
import { UsageError } from '../base/errors.js';
import type { Setup } from './setup.js';

export interface ConnectedModel {
  model: Model;
  /** As much of its window as is to be used. */
  contextWindow: number;
  /** All of it, if that is more. */
  fullWindow?: number;
  price?: Price;
  notices?: string[];
}

export interface Models {
  main: ConnectedModel;
  /** A cheaper one for summaries. */
  summary?: ConnectedModel;
}

export function endpointSettings({
  provider,
  base_url,
  api,
  api_key_env,
  headers,
  extra_body,
}: Config) {
  return {
    provider,
    baseUrl: base_url,
    api,
    apiKeyEnv: api_key_env,
    headers,
    extraBody: extra_body,
  };
}

/** Finds out all that must be known before a session starts, so that a refusal leaves none. */
export async function connectModels(
  { config, env, resumed }: Setup,
  signal: AbortSignal,
  clock?: Clock,
): Promise<Models> {
  if (!config.model) {
    throw new UsageError(
      'No model is configured. Pass --provider and --model, such as: --provider ollama --model qwen3-coder\n' +
        `Or set provider (or base_url) and model in ${userConfigFile(env)}.\n` +
        (resumed
          ? 'A session does not keep the flags that named its model, so give them again.'
          : 'To see Longhaul work with no model or key, run `longhaul demo`.'),
    );
  }
  const endpoint = resolveEndpoint(endpointSettings(config), env);
  const { max_cost, max_context_tokens = Infinity, stream_timeout } = config.behavior;
  const idleTimeoutMs = stream_timeout === undefined ? undefined : parseDuration(stream_timeout);

  async function connect(name: string, given: Traits = {}): Promise<ConnectedModel> {
    const told = defined({ ...given, price: priceOf(config, name) });
    // Messages needs an output limit with every request, and its listing has one.
    const mustAsk =
      !told.contextWindow || endpoint.api === 'messages' || (max_cost !== undefined && !told.price);
    const found = mustAsk ? await describeModel(endpoint, name, signal) : undefined;
    const traits = { ...(found ?? expectedTraits(endpoint, name)), ...told };
    const { contextWindow: fullWindow = Infinity, price } = traits;
    if (max_cost !== undefined && !price && !signal.aborted) throw noPrice(name);
    const notices = [
      !told.contextWindow && found?.notice,
      !config.api && protocolNotice(endpoint, name),
    ];
    return {
      model: createModel(endpoint, name, { idleTimeoutMs, clock, traits }),
      contextWindow: Math.min(fullWindow, max_context_tokens),
      fullWindow,
      price,
      notices: notices.filter((notice) => typeof notice === 'string'),
    };
  }

  const [main, summary] = await Promise.all([
    connect(config.model, {
      contextWindow: config.context_window,
      maxOutputTokens: config.max_output_tokens,
      vision: config.vision,
    }),
    config.summary_model ? connect(config.summary_model) : undefined,
  ]);
  return { main, summary };
}

function priceOf({ prices }: Config, model: string): Price | undefined {
  const listed = Object.hasOwn(prices, model) ? prices[model] : undefined;
  const ratesOf = ({
    input,
    output,
    cached_input,
    cache_write,
  }: Config['prices'][string]): Rates => ({
    input,
    output,
    cachedInput: cached_input,
    cacheWrite: cache_write,
  });
  return (
    listed && {
      ...ratesOf(listed),
      tiers: listed.tiers?.map((tier) => ({ above: tier.above, ...ratesOf(tier) })),
    }
  );
}

function noPrice(model: string): UsageError {
  return new UsageError(
    `A cost limit needs a price, and none is known for ${model}. Add it to the config, ` +
      `in dollars for a million tokens:\n[prices.${JSON.stringify(model)}]\ninput = 1.25\noutput = 10`,
  );
}
