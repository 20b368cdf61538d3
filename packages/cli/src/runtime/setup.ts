import * as z from 'zod';
import { UsageError } from '../base/errors.js';
import { loadConfig, type LoadedConfig } from '../config/load.js';
import { optionLayer, type OptionName } from '../config/overrides.js';
import { stateDir } from '../config/paths.js';
import { SessionStore, type StoredSession } from '../session/store.js';
import type { AgentOptions, SettingOptions } from './api.js';
import { latestSession, placeOf, type Place } from './place.js';
import { rememberedModel, withModel } from './chosen-model.js';

/** Where an agent is to work, and how. */
export interface Setup extends LoadedConfig, Place {
  env: NodeJS.ProcessEnv;
  store: SessionStore;
  resumed?: StoredSession;
}

const OWN_KEY = 'LONGHAUL_API_KEY';

const [text, flag] = [z.string(), z.boolean()];
/** The options that are no setting. Unchecked, `yes: 'false'` from a variable would grant everything. */
const OWN_OPTIONS = z
  .object({
    ...{ cwd: text, worktree: text, apiKey: text, tasks: text, session: text, until: text },
    ...{ yes: flag, auto: flag, attended: flag, continue: flag, commit: flag, swarm: flag },
    ...{ env: z.object({}), protect: z.array(text), tools: z.array(z.object({})) },
  })
  .partial();

/** Reads the options together with the environment and the config files. It changes nothing. */
export function setUp(options: AgentOptions): Setup {
  const [wrong] = OWN_OPTIONS.safeParse(options).error?.issues ?? [];
  if (wrong) throw new UsageError(`The option ${wrong.path.join('.')} is wrong. ${wrong.message}.`);
  const {
    cwd,
    worktree,
    env: given = process.env,
    apiKey,
    tasks,
    commit,
    protect,
    ...rest
  } = options;
  const { yes, auto, attended, session, continue: latest, until, swarm, tools, ...others } = rest;
  // The compiler asks here for an option to go with each new setting.
  const settings: Pick<SettingOptions, OptionName> = others;

  const env = apiKey === undefined ? given : { ...given, [OWN_KEY]: apiKey };
  const layer = optionLayer(apiKey === undefined ? settings : { ...settings, apiKeyEnv: OWN_KEY });
  const store = new SessionStore(stateDir(env));
  const resumed = findResumed(store, options);
  const place = placeOf({ cwd, worktree }, resumed, env);
  const loaded = loadConfig(place.configFolder, layer, env);
  const model = resumed && !options.model && rememberedModel(resumed, loaded.config);
  if (model && model !== loaded.config.model) {
    loaded.config = { ...withModel(loaded.config, model), context_window: options.contextWindow };
  }
  return { ...loaded, ...place, env, store, resumed };
}

export function findResumed(
  store: SessionStore,
  {
    session,
    continue: latest,
    ...choice
  }: Pick<AgentOptions, 'session' | 'continue' | 'cwd' | 'worktree'>,
): StoredSession | undefined {
  if (session !== undefined && latest) {
    throw new UsageError('Give either --continue or --session, not both.');
  }
  if (session !== undefined) return store.find(session);
  return latest ? latestSession(store, choice, 'continue') : undefined;
}
