import type { RunReport } from '@longhaul/core';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Feature } from '../../agent/feature.js';
import { messageOf } from '../../base/errors.js';
import { shellWord } from '../../base/format.js';
import type { Session } from '../../session/session.js';
import { askGit } from '../../workspace/git.js';
import { Runner } from '../../workspace/runner.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Worktree } from '../../workspace/worktree.js';
import { leftoverTitle } from '../commits/message.js';
import { setStage, stageOf, whilePreparing } from './create.js';
import { commitLeftovers } from './leftovers.js';

const SETUP_MS = 30 * 60_000;
/** Where package managers install into a project. */
const INSTALLED = ['node_modules', '.venv', 'venv', 'vendor'];

interface Options {
  session: Session;
  workspace: Workspace;
  /** `[hooks] setup`. */
  setup?: string;
  signal: AbortSignal;
}

/** Finishes preparing a new worktree, and commits what is left in it at the end of each run. */
export async function enterWorktree(worktree: Worktree, options: Options): Promise<Feature> {
  const { session, setup, signal } = options;
  const { branch, folder } = worktree;
  const runner = new Runner(folder, options.workspace);
  const onHost = (...args: string[]) => askGit(folder, options.workspace.env, args);
  const stage = stageOf(worktree);
  const origin = stage === 'ready' ? '' : ' Changes that you have not committed are not there.';
  session.notice('info', `Working on the branch ${branch}, in ${folder}.${origin}`);
  if (stage === 'ready' && (await onHost('branch', '--show-current')) !== branch) {
    session.notice(
      'warning',
      `The worktree is off ${branch}. Until it is back, no work reaches that branch.`,
    );
  }

  if (stage !== 'ready') {
    await whilePreparing(worktree, async () => {
      if (stageOf(worktree) === 'filter') {
        await runner.git(['reset', '--quiet', '--hard', '--no-recurse-submodules'], { signal });
        setStage(worktree, 'setup');
      }
      if (stageOf(worktree) === 'ready') return;
      if (setup ? await setUp(setup) : needsNoSetup()) setStage(worktree, 'ready');
    });
  }

  function needsNoSetup(): boolean {
    const missing = INSTALLED.find(
      (name) => existsSync(join(worktree.project, name)) && !existsSync(join(folder, name)),
    );
    if (!missing) return true;
    session.notice(
      'warning',
      `The worktree lacks your ${missing}, so builds and tests may fail there. Give a command ` +
        'that installs or copies it as `[hooks] setup`, and the next run here will use it.',
    );
    return false;
  }

  async function setUp(command: string): Promise<boolean> {
    session.notice('info', `Setting it up: ${command}`);
    const { name, project } = worktree;
    const input = `${JSON.stringify({ type: 'worktree.created', name, branch, folder, project })}\n`;
    try {
      await runner.script(command, {
        input,
        signal,
        limitMs: SETUP_MS,
        as: `\`${command}\``,
      });
      return true;
    } catch (error) {
      signal.throwIfAborted();
      const [what, why] = ['Setting up this worktree did not finish.', messageOf(error)];
      session.notice('warning', `${what} The next run here will try it again. ${why}`);
      const content = `${what} ${why}`;
      if (session.state.step === 0) session.record({ type: 'history.note', content });
      return false;
    }
  }

  /** A sandbox has a branch of its own, and git may have refused to copy from it. */
  async function isPublished(): Promise<boolean> {
    const args = ['rev-parse', `refs/heads/${branch}`, '--'];
    const [seen, real] = await Promise.all([runner.git(args).catch(() => ''), onHost(...args)]);
    return !seen || seen === real;
  }

  let hasExplained = false;
  let isDone = false;
  return {
    prompt: () => `This is a git worktree. Stay on ${branch}: what you leave is committed there.`,
    async onEnding(ending) {
      isDone = ending.reason === 'done';
      return ending;
    },
    async beforeRound() {
      isDone = false;
      return undefined;
    },
    async report(): Promise<Partial<RunReport>> {
      const title = leftoverTitle(session, isDone);
      let commit = await commitLeftovers(worktree, title, options).catch((error: unknown) => {
        session.notice(
          'warning',
          `What is left in ${folder} is not committed. ${messageOf(error)}`,
        );
        return undefined;
      });
      if (!(await isPublished())) {
        commit = undefined;
        session.notice(
          'warning',
          `${branch} lacks the latest commits, though their files are in ${folder}. To go on from ` +
            `them: longhaul run --auto --session ${session.stored.id}`,
        );
      }
      const lines = commit ? [`Committed what was left as ${commit} on ${branch}.`] : [];
      if (!hasExplained) lines.push(...nextSteps(worktree));
      hasExplained = true;
      if (lines.length > 0) session.notice('info', lines.join('\n'));
      return { worktree: { folder, branch, commit } };
    },
  };
}

function nextSteps({ branch, folder, project }: Worktree): string[] {
  return [
    `In ${project}:`,
    `  To review:  git diff HEAD...${branch}`,
    `  To merge:   git merge ${branch}`,
    `  To remove:  git worktree remove ${shellWord(folder)} && git branch -d ${branch}`,
    `  To discard: git worktree remove --force ${shellWord(folder)} && git branch -D ${branch}`,
  ];
}
