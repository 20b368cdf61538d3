// What mounts cannot prevent, and has to be put right afterwards. Nothing here deletes a file.
import { copyFileSync, readdirSync, readlinkSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { projectFolders } from '../../base/project.js';
import { realPath, statusOf, type Bounds } from './bounds.js';
import { CONFIGS, type GitConfig } from './repository.js';
import { findSettings, PROJECT_CONFIG } from './survey.js';

/** What `git init`, `clone`, `submodule` and their like write, and what cannot name a program. */
const HARMLESS = new RegExp(
  `^(${[
    'core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks)',
    'core\\.(precomposeunicode|autocrlf|eol|worktree|sparsecheckout|sparsecheckoutcone)',
    'extensions\\.(objectformat|refstorage|worktreeconfig|relativeworktrees)',
    'remote\\..+\\.(url|fetch|tagopt|promisor|partialclonefilter)',
    'branch\\..+\\.(remote|merge|rebase)',
    'submodule\\.(.+\\.)?(url|active)',
    'user\\.(name|email)|(commit|tag)\\.gpgsign|init\\.defaultbranch|pull\\.rebase|index\\.sparse',
  ].join('|')})$`,
);

/** Puts back each watched link, and moves aside each file that was not to be made. */
export function restoreWatched({ watched }: Bounds): string[] {
  return [...watched].flatMap(([path, target]) => {
    const status = statusOf(path);
    if (status?.isSymbolicLink() ? readlinkSync(path) === target : !status && !target) return [];
    const aside = status && moveAside(path);
    if (target) symlinkSync(target, path);
    const kept = aside ? ` What was there is now ${aside}.` : '';
    return `${path} must not change in the sandbox, so it was put back as it was.${kept}`;
  });
}

/**
 * A repository that a command makes has hooks and a config that nothing protected, and the user's
 * next `git status` may well read them. This takes out whatever in them could start a program. And a
 * new config in a subfolder would take the place of the project's, and so of its deny rules.
 */
export async function disarm(bounds: Bounds, git: GitConfig, since: number) {
  const isNew = (path: string) => (statusOf(path)?.ctimeMs ?? 0) >= since;
  const writable = bounds.rules.filter(({ access }) => access === 'write').map(({ path }) => path);
  const reports: string[] = [];
  const { repositories, configs } = await findSettings(writable);
  for (const folder of configs) {
    const [file, ...above] = projectFolders(folder)
      .map((it) => join(it, PROJECT_CONFIG))
      .reverse();
    if (!file || !bounds.isWritable(file) || !isNew(file) || !above.some(statusOf)) continue;
    reports.push(`A config that would replace the project's was moved to ${moveAside(file)}.`);
  }
  for (const folder of repositories) {
    const exposed = (name: string) => [join(folder, name)].filter((it) => bounds.isWritable(it));
    for (const file of CONFIGS.flatMap(exposed).filter(isNew)) {
      const keys = git('/', '--file', file, '--list', '--name-only').split('\0');
      const risky = [...new Set(keys)].filter((key) => key && !HARMLESS.test(key));
      if (risky.length === 0) continue;
      const aside = moveAside(file);
      copyFileSync(aside, file);
      for (const key of risky) git('/', '--file', file, '--unset-all', key);
      // A lock file left beside it is enough to make that fail.
      const left = git('/', '--file', file, '--list', '--name-only').split('\0');
      if (risky.some((key) => left.includes(key))) renameSync(file, aside);
      reports.push(
        `${risky.join(', ')} could make git start a program outside the sandbox, and was taken ` +
          `out of ${file}. The file as a command wrote it is ${aside}.`,
      );
    }
    for (const hooks of exposed('hooks').filter((path) => !bounds.watched.has(path))) {
      const live = namesIn(hooks).filter((name) => !name.endsWith('.sample'));
      if (!live.some((name) => isNew(hooks) || isNew(realPath(join(hooks, name))))) continue;
      reports.push(`Git hooks that a command wrote were moved to ${moveAside(hooks)}.`);
    }
  }
  return reports;
}

function moveAside(path: string): string {
  let aside = `${path}.disarmed`;
  for (let n = 2; statusOf(aside); n++) aside = `${path}.disarmed-${n}`;
  renameSync(path, aside);
  return aside;
}

function namesIn(folder: string): string[] {
  return statusOf(realPath(folder))?.isDirectory() ? readdirSync(folder) : [];
}
