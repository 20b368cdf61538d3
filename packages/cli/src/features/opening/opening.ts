import type { Feature } from '../../agent/feature.js';
import { plural } from '../../base/format.js';
import { oneLine } from '../../base/printable.js';
import { projectRoot } from '../../base/project.js';
import type { Session } from '../../session/session.js';
import { branchOf, gitFolderOf } from '../../workspace/branch.js';
import { filtersOf, hostGit, withoutFilters, withoutRepository } from '../../workspace/git.js';
import type { Workspace } from '../../workspace/workspace.js';

/** In a checkout too large for this, the model is told only the branch. */
const MAX_STATUS_MS = 2000;
const FILES_SHOWN = 5;
const WIDTH = 80;
const STATUS =
  '--no-optional-locks status --porcelain --no-renames --ignore-submodules=dirty --untracked-files=normal';

/**
 * Tells the model the date and git's state. They are kept in the log, so that the provider's cache
 * outlasts a resume, and are taken anew only on another day or in another folder.
 */
export async function opening(
  session: Session,
  workspace: Workspace,
  isWorktree: boolean,
): Promise<Feature> {
  const { cwd } = workspace;
  const date = localDate(session.clock.now());
  const earlier = session.state.latest('history.opening');
  const isCurrent = earlier?.date === date && earlier.cwd === cwd;
  const git = isCurrent ? earlier.git : await gitState(workspace, isWorktree);
  if (!isCurrent) session.record({ type: 'history.opening', date, cwd, git });
  return { prompt: () => `Date: ${date}. ${git}` };
}

function localDate(time: number): string {
  const offsetMs = new Date(time).getTimezoneOffset() * 60_000;
  return new Date(time - offsetMs).toISOString().slice(0, 10);
}

async function gitState(workspace: Workspace, isWorktree: boolean): Promise<string> {
  if (!gitFolderOf(workspace.cwd)) return 'Not a git repository.';
  const branch = branchOf(workspace.cwd);
  const changes = await uncommitted(workspace, isWorktree).catch(() => undefined);
  const parts = [branch && `on ${oneLine(branch, WIDTH)}`, changes ?? 'state unknown'];
  return `Git at the start: ${parts.filter(Boolean).join(', ')}.`;
}

/** Nobody has permitted anything yet, so git may start no program that the repository names. */
async function uncommitted({ cwd, env }: Workspace, isWorktree: boolean) {
  const signal = AbortSignal.timeout(MAX_STATUS_MS);
  const options = { cwd, signal, env: { ...withoutRepository(env), GIT_ALLOW_PROTOCOL: '' } };
  const git = (args: string[]) => hostGit(projectRoot(cwd), args, options);
  const filters = await filtersOf(git);
  // A worktree's index may never have seen these files, and git cannot compare them unfiltered.
  const paths = isWorktree ? filters.map((name) => `:(top,exclude,attr:filter=${name})`) : [];
  const { exitCode, stdout } = await git([
    ...withoutFilters(filters),
    ...STATUS.split(' '),
    ...paths,
  ]);
  if (exitCode !== 0) return undefined;
  const lines = String(stdout).split('\n').filter(Boolean);
  if (lines.length === 0) return 'clean';
  const shown = lines.slice(0, FILES_SHOWN).map((line) => oneLine(line, WIDTH));
  if (lines.length > FILES_SHOWN) shown.push('…');
  return `${plural(lines.length, 'uncommitted change')} (${shown.join(', ')})`;
}
