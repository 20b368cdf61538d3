import { existsSync } from 'node:fs';
import { projectRoot } from '../../base/project.js';
import { linesBackwards } from '../../session/lines.js';
import { lock } from '../../session/lock.js';
import { parseRecord } from '../../session/log-reader.js';
import type { StoredSession } from '../../session/store.js';
import { hostGit, withoutRepository } from '../../workspace/git.js';
import type { Checkpoint } from './store/history.js';
import { CheckpointReader, hasCheckpoints } from './store/reader.js';
import { CheckpointStore } from './store/store.js';

// The checkpoints of a session that this process is not running.

/**
 * A live session's checkpoints so far, or all of a finished one's. For one that was killed, this
 * first takes the checkpoint that it owed.
 */
export async function readCheckpoints(session: StoredSession, env: NodeJS.ProcessEnv) {
  const { dir, writer } = session;
  const reader = new CheckpointReader({ dir, env: withoutRepository(env) });
  const isOwed = reader.isBehind || (reader.history.length === 0 && hasCheckpoints(dir));
  if (writer || !isOwed) return reader;
  return withStore(session, env, (store): CheckpointReader => store);
}

/**
 * Locks the session and brings its checkpoints up to the present, for `work` to act on. `finished`
 * is a restore that had been killed halfway.
 */
export async function withStore<T>(
  session: StoredSession,
  given: NodeJS.ProcessEnv,
  work: (store: CheckpointStore, finished?: Checkpoint) => T,
): Promise<T> {
  const { id, dir, header } = session;
  const env = withoutRepository(given);
  const unlock = await lock(dir, id, false);
  let store: CheckpointStore | undefined;
  try {
    store = new CheckpointStore({ dir, env });
    // A session that was resumed in another folder has its checkpoints of that one.
    if (store.history.length === 0) {
      store = new CheckpointStore({ dir, env, root: await rootFor(header.cwd, env) });
    }
    const step = lastStepOf(session);
    const finished = store.recover(step);
    if (store.history.length > 0) await store.take({ step, by: 'user' });
    return work(store, finished);
  } finally {
    store?.close();
    unlock();
  }
}

export function lastStepOf({ log }: StoredSession): number {
  for (const line of linesBackwards(log)) {
    const record = parseRecord(line);
    if (record?.type === 'step.started') return record.step;
  }
  return 0;
}

/** The whole checkout, unless that is the home folder or ignores the working folder. */
export async function rootFor(cwd: string, env: NodeJS.ProcessEnv): Promise<string> {
  const root = projectRoot(cwd);
  if (root === cwd || root === env.HOME || !existsSync(cwd)) return cwd;
  const args = ['check-ignore', '--quiet', '--no-index', cwd];
  return (await hostGit(root, args, { cwd: root, env })).exitCode === 0 ? cwd : root;
}
