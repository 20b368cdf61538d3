import { projectRoot } from '../../base/project.js';
import type { WorkStart } from '../../session/records.js';
import type { Session } from '../../session/session.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Checkpoints } from '../checkpoints/checkpoints.js';
import { changedByUser, revertedSince } from '../checkpoints/store/history.js';
import { nameList } from '../checkpoints/wording.js';
import { commitOwn, type OwnCommit } from './own-commit.js';

interface Options {
  session: Session;
  workspace: Workspace;
  checkpoints: Checkpoints;
}

interface Work extends Pick<OwnCommit, 'message' | 'edit' | 'signal'> {
  start?: WorkStart;
  /** By default, all that the session has changed since the start. */
  changes?: OwnCommit['changes'];
  hasCommits: boolean;
}

/** Commits what the checkpoints show to be the agent's, and warns of what has to be left out. */
export async function commitWork({ session, workspace, checkpoints }: Options, work: Work) {
  await checkpoints.take();
  const reader = await checkpoints.read();
  if (reader.root !== projectRoot(reader.root)) throw new Error('Git ignores this folder.');
  const { head, checkpoint: from = reader.history.length } = work.start ?? {};
  const changes = work.changes ?? (work.start ? await reader.changes({ from }) : []);
  // What the agent committed and then lost again, to a rollback or to `--protect`, is taken back.
  const reverted = work.hasCommits ? revertedSince(reader.history, from) : [];
  const users = changedByUser(reader.history, from);
  const { mixed, nested } = await commitOwn(reader.root, workspace, {
    ...work,
    changes: [...changes, ...reverted].filter(({ path }) => !users.has(path)),
    content: (version) => reader.content(version),
    head,
  });

  const shared = changes.flatMap(({ path }) =>
    users.has(path) && path !== work.edit?.path ? path : [],
  );
  const warn = (why: string, paths: string[]) =>
    paths.length > 0 && session.notice('warning', `Not committed, as ${why}: ${nameList(paths)}.`);
  warn('they have other uncommitted changes too', [...mixed, ...shared]);
  warn('they are in another repository', nested);
}
