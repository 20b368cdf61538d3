import type { Commit } from '@longhaul/core';
import { messageOf } from '../../../base/errors.js';
import type { CheckpointReader, FileStat } from '../../../features/checkpoints/store/reader.js';
import { readCheckpoints } from '../../../features/checkpoints/stored.js';
import type { StoredSession } from '../../../session/store.js';
import { askGit } from '../../../workspace/git.js';
import type { Account } from './account.js';

/** What a session has done to its folder. */
export interface Changes {
  /** Without checkpoints, only their paths are known. */
  files: (FileStat | { path: string; kind?: undefined })[];
  commits: Commit[];
  /** The worktree's branch, while it has commits that the user's checkout lacks. */
  toMerge?: string;
  /** The latest change was an undo, so no check has seen the folder as it is. */
  undone?: boolean;
  checkpoints?: CheckpointReader;
  /** Why the checkpoints could not be read. */
  problem?: string;
}

/** From the checkpoints or, failing those, from what the log's endings name. */
export async function readChanges(
  session: StoredSession,
  { runs, attempts, branch }: Account,
  env: NodeJS.ProcessEnv,
): Promise<Changes> {
  const reports = runs.flatMap(({ ending }) => ending?.report ?? []);
  const done = attempts.flatMap(({ outcome }) => (outcome?.reason === 'done' ? outcome : []));
  const logged = [...done, ...reports];
  const paths = new Set(logged.flatMap(({ filesChanged }) => filesChanged));
  const files = [...paths].sort().map((path) => ({ path }));

  const byId = new Map(logged.flatMap((it) => it.commits ?? []).map((it) => [it.id, it]));
  for (const id of reports.flatMap(({ worktree }) => worktree?.commit ?? [])) {
    if (!byId.has(id)) byId.set(id, { id, subject: '(what a run left uncommitted)' });
  }
  const commits = [...byId.values()];
  const { project } = session.header;
  const isAhead =
    branch && (await askGit(project, env, ['rev-list', '-1', `..${branch}`, '--']).catch(() => ''));
  const known = { files, commits, toMerge: isAhead ? branch : undefined };

  try {
    const checkpoints = await readCheckpoints(session, env);
    const { history } = checkpoints;
    if (history.length === 0) return known;
    const latest = history.findLast(({ by, changes }) => by !== 'user' && changes.length > 0);
    return {
      ...known,
      files: await checkpoints.stat(),
      undone: latest?.by === 'undo',
      checkpoints,
    };
  } catch (error) {
    return { ...known, problem: messageOf(error) };
  }
}
