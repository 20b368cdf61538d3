import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UsageError } from '../base/errors.js';
import { projectRoot } from '../base/project.js';

/** A git worktree that `--worktree` has made, or is to make. */
export interface Worktree {
  name: string;
  branch: string;
  folder: string;
  /** The root of the user's own checkout. */
  project: string;
  /** Longhaul's notes on it. They lie beside its folder, where the agent cannot change them. */
  notes: string;
}

/** The note that names the project. */
export const PROJECT_NOTE = 'longhaul-project';

/** What git allows in a branch's name, less what would need quotes or make a subfolder. */
const NAME = /^(?!.*\.\.)(?!.*\.(lock)?$)[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,59}$/u;

export function worktreeNamed(name: string, project: string, dataDir: string): Worktree {
  if (!NAME.test(name)) {
    throw new UsageError(
      `"${name}" cannot name a worktree. Use up to 60 letters, digits, "-", "_" and single dots, ` +
        'such as --worktree night.',
    );
  }
  const hash = createHash('sha256').update(project).digest('hex').slice(0, 8);
  const parent = realPath(join(dataDir, 'worktrees', `${basename(project)}-${hash}`));
  return worktreeIn(join(parent, name), project);
}

/** The worktree that this folder is in, if it is one of Longhaul's. */
export function worktreeAround(cwd: string): Worktree | undefined {
  const folder = projectRoot(cwd);
  try {
    return worktreeIn(folder, readFileSync(join(notesFor(folder), PROJECT_NOTE), 'utf8'));
  } catch {
    return undefined;
  }
}

/** What "this project" means to the commands. A worktree belongs to the one it was made from. */
export const projectOf = (cwd: string) => worktreeAround(cwd)?.project ?? projectRoot(cwd);

const notesFor = (folder: string) => join(dirname(folder), `.${basename(folder)}`);

function worktreeIn(folder: string, project: string): Worktree {
  const name = basename(folder);
  return { name, branch: `longhaul/${name}`, folder, project, notes: notesFor(folder) };
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}
