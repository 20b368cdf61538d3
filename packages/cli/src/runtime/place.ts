import { join, relative } from 'node:path';
import { UsageError } from '../base/errors.js';
import { projectRoot } from '../base/project.js';
import { dataDir, workingFolder } from '../config/paths.js';
import { taskOf } from '../session/overview.js';
import type { SessionStore, StoredSession } from '../session/store.js';
import { projectOf, worktreeAround, worktreeNamed, type Worktree } from '../workspace/worktree.js';
import type { AgentOptions } from './api.js';

type Choice = Pick<AgentOptions, 'cwd' | 'worktree'>;

/** Where an agent works. */
export interface Place {
  /** In a worktree, it may be yet to be made. */
  cwd: string;
  project: string;
  worktree?: Worktree;
  /** Whose config counts. It is never a worktree's copy, which the agent may have changed. */
  configFolder: string;
}

/** A session stays in its worktree, in the subfolder that it was started from. */
export function placeOf(
  choice: Choice,
  resumed: StoredSession | undefined,
  env: NodeJS.ProcessEnv,
): Place {
  const { header } = resumed ?? {};
  const name = choice.worktree ?? header?.worktree;
  if (header && name !== header.worktree) {
    const place = header.worktree ? `in the worktree ${header.worktree}` : 'in no worktree';
    throw new UsageError(`Session ${header.id} is ${place}. Resume it without --worktree.`);
  }
  if (name === undefined) {
    const cwd = workingFolder(choice.cwd ?? header?.cwd);
    return { cwd, project: projectOf(cwd), configFolder: cwd };
  }

  const start = header?.cwd ?? workingFolder(choice.cwd);
  const project = workingFolder(header?.project ?? projectOf(start));
  const worktree = (header && worktreeAround(start)) ?? worktreeNamed(name, project, dataDir(env));
  const below = relative(header ? worktree.folder : projectRoot(start), start).replace(
    /^\.\.\/.*/,
    '',
  );
  return {
    cwd: join(worktree.folder, below),
    project,
    worktree,
    configFolder: join(project, below),
  };
}

/** The project's latest session with a task; of one worktree, if that is named or worked in. */
export function latestSession(store: SessionStore, choice: Choice, purpose: string): StoredSession {
  const cwd = workingFolder(choice.cwd);
  const project = projectOf(cwd);
  const name = choice.worktree ?? worktreeAround(cwd)?.name;
  const isThere = ({ header }: StoredSession) =>
    name === undefined || name === (header.worktree ?? worktreeAround(header.cwd)?.name);
  const found = store.list(project).find((it) => isThere(it) && taskOf(it) !== undefined);
  if (found) return store.find(found.id);
  const place = name === undefined ? project : `the worktree ${name} of ${project}`;
  throw new UsageError(`There is no session to ${purpose} in ${place}.`);
}
