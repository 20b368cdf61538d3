import type { Dirent } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { Bounds, isWithin, realPath, statusOf } from './bounds.js';
import type { Policy } from './policy.js';
import {
  freeze,
  realGitFolders,
  GITS_OWN,
  nearestDotGit,
  protectConfigured,
  protectRepository,
  type GitConfig,
} from './repository.js';

export const PROJECT_CONFIG = '.longhaul.toml';
const CONFIGURES = "it is Longhaul's config, and no setting opens it in the sandbox";
export const deniedBy = (rule: string) => `the rule ${rule} in \`[permissions] deny\` forbids it`;

/** Installers delete and refill these, which a mount inside them would prevent. */
const INSTALLED = new Set(['node_modules', '.venv']);
/** The parts of a repository's folder that are large, and from which git runs nothing. */
const STORAGE = new Set(['objects', 'refs', 'logs', 'lfs']);

/** The bounds with all that has to be looked for: repositories, configs and denied files. */
export async function survey(base: Bounds, policy: Policy, git: GitConfig): Promise<Bounds> {
  const { project, home, denied } = policy;
  const bounds = new Bounds(base);
  for (const folder of bounds.needed) await mkdir(folder, { recursive: true });

  /** Whether there is anything more to find below the path. */
  function applyDenyRules(path: string): boolean {
    const [read, edit] = [denied.by('read', path), denied.by('edit', path)];
    if (read) bounds.hide(path, deniedBy(read));
    else if (edit) bounds.protect(path, deniedBy(edit));
    return !read;
  }

  const dotGit = nearestDotGit(project);
  // A new config in a subfolder would take the place of the checkout's, and of its deny rules.
  if (dotGit && dirname(dotGit) !== project)
    freeze(bounds, join(project, PROJECT_CONFIG), CONFIGURES);
  const repositories = new Set(dotGit ? Object.values(realGitFolders(dotGit)) : []);
  const writable = [...repositories]
    .flatMap((path) => [path, join(path, 'modules')])
    .filter((path) => bounds.isWritable(path));
  for (const top of outermost([project, ...writable])) {
    await walk(top, (folder, entries) => {
      if (isRepository(entries)) repositories.add(folder);
      return entries.filter((entry) => {
        const path = join(folder, entry.name);
        if (entry.name === PROJECT_CONFIG) freeze(bounds, path, CONFIGURES);
        if (entry.name === '.git' && !entry.isDirectory()) freeze(bounds, path, GITS_OWN);
        return !INSTALLED.has(entry.name);
      });
    });
  }
  for (const folder of repositories) protectRepository(bounds, folder);
  protectConfigured(bounds, project, home, git);

  for (const top of new Set(denied.folders)) {
    if (!statusOf(top) || !applyDenyRules(top)) continue;
    await walk(realPath(top), (folder, entries) =>
      entries.filter(({ name }) => {
        const path = join(folder, name);
        return applyDenyRules(path) && !INSTALLED.has(name) && bounds.verdict(path, 'read').allowed;
      }),
    );
  }
  return bounds;
}

/** Why the file tools must not write a path that a survey would protect, even if it is new. */
export function whyNotByName(path: string, { project, denied }: Policy): string | undefined {
  const names = relative(project, path).toLowerCase().split('/');
  if (names.includes('.git')) return GITS_OWN;
  if (names.includes(PROJECT_CONFIG)) return CONFIGURES;
  const rule = denied.by('edit', path) ?? denied.by('read', path);
  return rule && deniedBy(rule);
}

/** Every repository's own folder and config that git or Longhaul, started below these, would use. */
export async function findSettings(tops: string[]) {
  const [repositories, configs] = [new Set<string>(), new Set<string>()];
  for (const top of outermost(tops)) {
    await walk(top, (folder, entries) => {
      const leads = [
        ...(isRepository(entries) ? [folder] : []),
        ...(entries.some(({ name }) => name === '.git') ? [join(folder, '.git')] : []),
      ];
      for (const path of leads.flatMap((lead) => Object.values(realGitFolders(lead))))
        repositories.add(path);
      if (entries.some(({ name }) => name === PROJECT_CONFIG)) configs.add(folder);
      return entries;
    });
  }
  return { repositories, configs };
}

/** `visit` gives back the entries to go into. Links are not followed. */
async function walk(folder: string, visit: (folder: string, entries: Dirent[]) => Dirent[]) {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const skipped = basename(folder).endsWith('.git') && isRepository(entries) ? STORAGE : undefined;
  const below = visit(folder, entries).filter((it) => it.isDirectory() && !skipped?.has(it.name));
  await Promise.all(below.map(({ name }): Promise<void> => walk(join(folder, name), visit)));
}

function isRepository(entries: Dirent[]): boolean {
  const has = (wanted: string) => entries.some(({ name }) => name === wanted);
  return has('HEAD') && (has('commondir') || (has('objects') && has('refs')));
}

function outermost(folders: string[]): string[] {
  const all = [...new Set(folders)];
  return all.filter((path) => !all.some((other) => other !== path && isWithin(other, path)));
}
