import { loadConfig } from '../../config/load.js';
import { projectRoot, stateDir, workingFolder } from '../../config/paths.js';
import type { Config } from '../../config/schema.js';
import type { Flags } from '../flags.js';
import { taskOf } from '../../session/overview.js';
import { SessionStore, type StoredSession } from '../../session/store.js';
import { UsageError } from '../../base/errors.js';

/** Where an agent is to work, and how. */
export interface Setup {
  config: Config;
  /** For the user, once the session is open. */
  notices: { level: 'info' | 'warning'; message: string }[];
  flags: Flags;
  env: NodeJS.ProcessEnv;
  cwd: string;
  store: SessionStore;
  /** The session that `--continue` or `--session` names. */
  resumed?: StoredSession;
}

export function setUp(flags: Flags, env = process.env): Setup {
  const store = new SessionStore(stateDir(env));
  const resumed = findResumed(store, flags);
  const cwd = workingFolder(flags.cwd ?? resumed?.header.cwd);
  const { config, notice } = loadConfig(cwd, flags, env);
  const notices = notice ? [{ level: 'warning', message: notice } as const] : [];
  return { config, notices, flags, env, cwd, store, resumed };
}

function findResumed(store: SessionStore, flags: Flags): StoredSession | undefined {
  if (flags.session !== undefined && flags.continue) {
    throw new UsageError('Give either --continue or --session, not both.');
  }
  if (flags.session !== undefined) return store.find(flags.session);
  if (!flags.continue) return undefined;

  const project = projectRoot(workingFolder(flags.cwd));
  const latest = store.list(project).find((session) => taskOf(session) !== undefined);
  if (!latest) throw new UsageError(`There is no session to continue in ${project}.`);
  return store.find(latest.id);
}
