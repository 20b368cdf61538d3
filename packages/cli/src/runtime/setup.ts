import { UsageError } from '../base/errors.js';
import { projectRoot } from '../base/project.js';
import { loadConfig, type LoadedConfig } from '../config/load.js';
import { optionLayer, type OptionName } from '../config/overrides.js';
import { stateDir, workingFolder } from '../config/paths.js';
import { taskOf } from '../session/overview.js';
import { SessionStore, type StoredSession } from '../session/store.js';
import type { AgentOptions, SettingOptions } from './api.js';

/** Where an agent is to work, and how. */
export interface Setup extends LoadedConfig {
  env: NodeJS.ProcessEnv;
  cwd: string;
  store: SessionStore;
  resumed?: StoredSession;
}

const OWN_KEY = 'LONGHAUL_API_KEY';

/** Reads the options together with the environment and the config files. It changes nothing. */
export function setUp(options: AgentOptions): Setup {
  const { cwd: folder, env: given = process.env, apiKey, ...rest } = options;
  const { yes, attended, session, continue: latest, until, swarm, tools, ...others } = rest;
  // The compiler asks here for an option to go with each new setting.
  const settings: Pick<SettingOptions, OptionName> = others;

  const env = apiKey === undefined ? given : { ...given, [OWN_KEY]: apiKey };
  const layer = optionLayer(apiKey === undefined ? settings : { ...settings, apiKeyEnv: OWN_KEY });
  const store = new SessionStore(stateDir(env));
  const resumed = findResumed(store, options);
  const cwd = workingFolder(folder ?? resumed?.header.cwd);
  return { ...loadConfig(cwd, layer, env), env, cwd, store, resumed };
}

export function findResumed(
  store: SessionStore,
  { session, continue: latest, cwd }: Pick<AgentOptions, 'session' | 'continue' | 'cwd'>,
): StoredSession | undefined {
  if (session !== undefined && latest) {
    throw new UsageError('Give either --continue or --session, not both.');
  }
  if (session !== undefined) return store.find(session);
  if (!latest) return undefined;

  const project = projectRoot(workingFolder(cwd));
  const found = store.list(project).find((stored) => taskOf(stored) !== undefined);
  if (!found) throw new UsageError(`There is no session to continue in ${project}.`);
  return store.find(found.id);
}
