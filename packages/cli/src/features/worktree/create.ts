import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../base/errors.js';
import { lock } from '../../session/lock.js';
import {
  filtersOf,
  GIT_NOT_FOUND,
  hostGit,
  withoutFilters,
  withoutRepository,
} from '../../workspace/git.js';
import { PROJECT_NOTE, type Worktree } from '../../workspace/worktree.js';

/** Git fails if it comes upon another worktree of the repository that is only half made. */
const ATTEMPTS = 5;

/** What is next for a new worktree. It is kept on disk, so that a killed start is taken up again. */
type Stage = 'create' | 'filter' | 'setup' | 'ready';

export function stageOf(worktree: Worktree): Stage {
  return existsSync(join(worktree.folder, '.git')) ? notedStage(worktree) : 'create';
}

function notedStage({ notes }: Worktree): Stage {
  const file = join(notes, 'stage');
  return existsSync(file) ? (readFileSync(file, 'utf8') as Stage) : 'ready';
}

export function setStage({ notes }: Worktree, stage: Stage): void {
  writeFileSync(join(notes, 'stage'), stage);
}

/** Keeps another run of the same name out while `work` prepares the worktree. */
export async function whilePreparing(worktree: Worktree, work: () => Promise<void>): Promise<void> {
  const unlock = await lock(worktree.notes, worktree.name, false).catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(`Another run is preparing the worktree ${worktree.name}.`);
  });
  await work().finally(unlock);
}

/**
 * Makes the worktree if it is not there, on its branch or on a new one from the project's HEAD.
 * This is before there is a sandbox, so git starts no hook and no filter here.
 */
export async function createWorktree(
  worktree: Worktree,
  given: NodeJS.ProcessEnv,
  signal: AbortSignal,
) {
  if (stageOf(worktree) !== 'create') return;
  const { project, folder, branch, notes } = worktree;
  const env = withoutRepository(given);
  const git = (args: string[], cwd = project, input?: string) =>
    hostGit(project, args, { cwd, env, signal, input });
  const demand = async (...call: Parameters<typeof git>) => {
    const { exitCode, stdout, stderr } = await git(...call);
    if (exitCode === 0) return String(stdout);
    throw new UsageError(`Cannot make the worktree ${worktree.name}. Git says: ${stderr}`);
  };

  const head = await git(['rev-parse', '--verify', '--quiet', 'HEAD']);
  if (head.exitCode === GIT_NOT_FOUND) throw new UsageError('--worktree needs git. Install it.');
  if (head.exitCode !== 0) {
    const cause = head.stderr.split('\n')[0] || 'it has no commit yet';
    throw new UsageError(
      `--worktree needs a git repository with a commit. In ${project}: ${cause}.`,
    );
  }

  mkdirSync(notes, { recursive: true, mode: 0o700 });
  await whilePreparing(worktree, async () => {
    if (stageOf(worktree) !== 'create') return;
    // Only a folder that was never finished is cleared. In any other, git refuses to overwrite.
    if (notedStage(worktree) === 'create') rmSync(folder, { recursive: true, force: true });
    // Git still lists a worktree whose folder was deleted by hand.
    if (!existsSync(folder)) {
      await git(['worktree', 'remove', '--force', '--force', folder]);
      setStage(worktree, 'create');
    }
    writeFileSync(join(notes, PROJECT_NOTE), project);

    for (let attempt = 1; ; attempt++) {
      const isNew = (await git(['show-ref', '--verify', `refs/heads/${branch}`])).exitCode !== 0;
      const place = isNew ? ['--no-track', '-b', branch, folder, 'HEAD'] : [folder, branch];
      const add = attempt < ATTEMPTS ? git : demand;
      await add(['worktree', 'add', '--quiet', '--no-checkout', ...place]);
      if (existsSync(join(folder, '.git'))) break;
      await sleep(Math.random() * 200);
    }

    const filters = await filtersOf((args) => git(args, folder));
    const off = withoutFilters(filters);
    await demand([...off, 'reset', '--quiet', '--hard', '--no-recurse-submodules'], folder);

    // The files that need a filter are entered as never written, for the next stage to write.
    const patterns = filters.map((name) => `:(attr:filter=${name})`);
    const files = patterns.length > 0 ? await demand(['ls-files', '-z', ...patterns], folder) : '';
    if (files) {
      await demand([...off, 'update-index', '--force-remove', '-z', '--stdin'], folder, files);
      await demand([...off, 'read-tree', '--reset', '--no-recurse-submodules', 'HEAD'], folder);
    }
    setStage(worktree, files ? 'filter' : 'setup');
  });
}
