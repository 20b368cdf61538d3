import { join, relative, resolve } from 'node:path';
import { realpathSync } from 'node:fs';
import { UsageError } from '../base/errors.js';
import { isRepository } from '../base/project.js';
import type { Terms } from '../session/records.js';
import type { Session } from '../session/session.js';
import type { AgentOptions } from './api.js';
import type { Setup } from './setup.js';
import { removedList } from './tasks/list-guard.js';
import { checkTaskFile, TaskFile } from './tasks/task-file.js';

/** Checks `tasks`, `commit` and `protect`, before anything is made or asked of a server. */
export function checkTerms(options: AgentOptions, setup: Setup): Terms {
  const { tasks, commit, protect = [] } = options;
  if (commit && !isRepository(setup.configFolder)) {
    throw new UsageError(`--commit needs a git repository, and ${setup.cwd} is in none.`);
  }
  if (!protect.every((glob) => /^[^!]/.test(glob))) {
    throw new UsageError('--protect takes globs of the files to protect, such as "test/**".');
  }
  if (tasks === undefined) return { commit, protect };
  const given = resolve(setup.configFolder, tasks);
  if (removedList(given, setup.resumed)) return { commit, protect };
  const path = checkTaskFile(given, { mayBeDone: Boolean(setup.resumed) });
  return { tasks: path, commit, protect };
}

/** A session keeps its terms across resumes. New ones are added to them. */
export function keepTerms(session: Session, given: Terms): Terms {
  const old = session.state.latest('terms.set');
  const terms = {
    tasks: given.tasks ?? old?.tasks,
    commit: given.commit ?? old?.commit,
    protect: [...new Set([...(old?.protect ?? []), ...given.protect])],
  };
  const isGiven = given.tasks || given.commit !== undefined || given.protect.length > 0;
  if (isGiven) session.record({ type: 'terms.set', ...terms });
  return terms;
}

export async function openTaskFile(path: string, { worktree, env, resumed }: Setup) {
  const bytes = removedList(path, resumed);
  if (!bytes) checkTaskFile(path, { mayBeDone: true });
  const below = worktree && relative(realpathSync(worktree.project), path);
  if (!worktree || !below || below.startsWith('../')) return new TaskFile(path, path, bytes);
  const file = new TaskFile(path, join(realpathSync(worktree.folder), below), bytes);
  await file.discountInherited(worktree.branch, env);
  return file;
}
