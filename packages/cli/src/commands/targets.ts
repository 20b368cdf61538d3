import { stateDir, workingFolder } from '../config/paths.js';
import { flagValues, type SettingFlags } from '../config/overrides.js';
import type { AgentOptions } from '../runtime/api.js';
import { latestSession } from '../runtime/place.js';
import { findResumed } from '../runtime/setup.js';
import { projectOf } from '../workspace/worktree.js';
import type { Flags } from './flags.js';
import { SessionStore, type StoredSession } from '../session/store.js';
import { UsageError } from '../base/errors.js';

export const userStore = () => new SessionStore(stateDir(process.env));

export const projectSessions = ({ cwd }: Flags) => userStore().list(projectOf(workingFolder(cwd)));

export const isLive = (session: StoredSession) => session.writer !== undefined;

export const sessionOrLatest = (id: string | undefined, flags: Flags, purpose: string) =>
  id === undefined ? latestSession(userStore(), flags, purpose) : userStore().find(id);

/** The session with this id; with none, this project's only live run. */
export function liveTarget(id: string | undefined, flags: Flags): StoredSession {
  const candidates = id === undefined ? projectSessions(flags) : [userStore().find(id)];
  const [session, ...others] = candidates.filter(isLive);
  if (!session) {
    const none =
      id === undefined ? 'No run of this project is live.' : `Session ${id} is not live.`;
    throw new UsageError(`${none} See \`longhaul sessions\`.`);
  }
  if (others.length > 0) {
    const ids = [session, ...others].map((live) => live.id).join(', ');
    throw new UsageError(`Several runs are live, so name one: ${ids}`);
  }
  return session;
}

/** The agent that the flags describe, with the session that they resume looked up. */
export function agentOptions(flags: Flags): AgentOptions {
  const { json, continue: latest, ...given } = flags;
  const session = findResumed(userStore(), flags)?.id;
  return { ...(given as Omit<Flags, keyof SettingFlags>), ...flagValues(flags), session };
}
