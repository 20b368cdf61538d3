import { maskedUrl } from '../base/credentials.js';
import type { Config } from '../config/schema.js';
import { recordsBackwards } from '../session/log-reader.js';
import type { Session } from '../session/session.js';
import type { StoredSession } from '../session/store.js';

// A model that the user has switched to stays with the session. Any other follows the config.

type Place = Pick<Config, 'provider' | 'base_url' | 'model'>;

const endpointOf = ({ provider = 'openai', base_url }: Place) =>
  base_url ? maskedUrl(base_url) : provider;

/** What the config says of its own model says nothing about another. */
export function withModel(config: Config, model: string | undefined): Config {
  const { context_window, max_output_tokens, vision, ...general } = config;
  return model === config.model ? config : { ...general, model };
}

export function rememberModel(session: Session, config: Place): void {
  const { model } = config;
  if (model) session.record({ type: 'model.chosen', model, endpoint: endpointOf(config) });
}

/** Nothing if a flag has named another model since, or the config another endpoint. */
export function rememberedModel({ log }: StoredSession, config: Place): string | undefined {
  const [choice] = recordsBackwards(log, 'model.chosen');
  if (choice?.endpoint !== endpointOf(config)) return undefined;
  for (const { model } of recordsBackwards(log, 'session.updated')) {
    if (model) return model === choice.model ? model : undefined;
  }
  return choice.model;
}
