import { userConfigFile } from '../config/paths.js';
import type { Config } from '../config/schema.js';
import { createModel } from '../model/client.js';
import { describeModel } from '../model/discover.js';
import { resolveEndpoint } from '../model/endpoint.js';
import type { Model, Price } from '../model/model.js';
import { parseDuration } from '../base/duration.js';
import { UsageError } from '../base/errors.js';
import type { Setup } from './setup.js';

export interface ConnectedModel {
  model: Model;
  contextWindow: number;
  price?: Price;
  notice?: string;
}

export interface Models {
  main: ConnectedModel;
  /** A cheaper one for summaries. */
  summary?: ConnectedModel;
}

export function endpointSettings({ provider, base_url, api_key_env, headers, extra_body }: Config) {
  return { provider, baseUrl: base_url, apiKeyEnv: api_key_env, headers, extraBody: extra_body };
}

/** Finds out all that must be known before a session starts, so that a refusal leaves none. */
export async function connectModels({ config, env }: Setup, signal: AbortSignal): Promise<Models> {
  if (!config.model) {
    throw new UsageError(
      'No model is configured. Pass --provider and --model, such as: --provider ollama --model qwen3-coder\n' +
        `Or set provider (or base_url) and model in ${userConfigFile(env)}.\n` +
        'To see Longhaul work with no model or key, run `longhaul demo`.',
    );
  }
  const endpoint = resolveEndpoint(endpointSettings(config), env);
  const { max_cost, max_context_tokens = Infinity, stream_timeout } = config.behavior;
  const idleTimeoutMs = stream_timeout === undefined ? undefined : parseDuration(stream_timeout);

  async function connect(name: string, toldWindow?: number): Promise<ConnectedModel> {
    const listed = Object.hasOwn(config.prices, name) ? config.prices[name] : undefined;
    const ownPrice = listed && { ...listed, cachedInput: listed.cached_input };
    const mustAsk = !toldWindow || (max_cost !== undefined && !ownPrice);
    const found = mustAsk ? await describeModel(endpoint, name, signal) : undefined;
    const price = ownPrice ?? found?.price;
    if (max_cost !== undefined && !price && !signal.aborted) throw noPrice(name);
    return {
      model: createModel(endpoint, name, { idleTimeoutMs }),
      contextWindow: Math.min(toldWindow ?? found?.contextWindow ?? Infinity, max_context_tokens),
      price,
      notice: toldWindow ? undefined : found?.notice,
    };
  }

  const [main, summary] = await Promise.all([
    connect(config.model, config.context_window),
    config.summary_model ? connect(config.summary_model) : undefined,
  ]);
  return { main, summary };
}

function noPrice(model: string): UsageError {
  return new UsageError(
    `A cost limit needs a price, and none is known for ${model}. Add it to the config, ` +
      `in dollars for a million tokens:\n[prices.${JSON.stringify(model)}]\ninput = 1.25\noutput = 10`,
  );
}
