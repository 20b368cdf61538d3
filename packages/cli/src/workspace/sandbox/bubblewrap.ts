import { dirname, join } from 'node:path';
import { isWithin, statusOf, type Bounds, type Rule } from './bounds.js';

/** No network, processes or rights but its own, and an end when Longhaul's comes. */
export const ISOLATION = [
  ...['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent'],
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
];

/** Bubblewrap's arguments for these bounds. `scratch` holds `tmp`, and what stands in for files. */
export function bubblewrapArguments(bounds: Bounds, scratch: string): string[] {
  const rules = bounds.rules.filter(
    (it) => statusOf(it.source ?? it.path) ?? isPackedRefs(it.path),
  );
  const readOnlyAtLast: string[] = [];

  function mount({ path, access, source }: Rule): string[] {
    if (source) return [access === 'read' ? '--ro-bind' : '--bind', source, path];
    const status = statusOf(path);
    if (!status) return ['--ro-bind', join(scratch, 'empty'), path];
    if (access === 'write') return ['--bind', path, path];
    if (access === 'read') return ['--ro-bind', path, path];
    if (path === '/tmp') return ['--bind', join(scratch, 'tmp'), path];
    if (path === '/dev' || path === '/proc') return [];
    if (access === 'private') return ['--tmpfs', path];
    if (rules.some((rule) => rule.path !== path && isWithin(path, rule.path))) {
      readOnlyAtLast.push('--remount-ro', path);
      return ['--tmpfs', path];
    }
    // Unreadable rather than empty, or git would take what is hidden for deleted, and commit that.
    return ['--ro-bind', join(scratch, status.isDirectory() ? 'shut-folder' : 'shut-file'), path];
  }

  const mounts = rules.flatMap(mount);
  const pins = foldersToPin(bounds, rules).flatMap((folder) => ['--ro-bind', folder, folder]);
  return [...ISOLATION, ...pins, ...mounts, ...readOnlyAtLast, '--chdir', '/'];
}

/** Were it missing, `git gc` would move refs into a file that ends with the sandbox. */
const isPackedRefs = (path: string) => path.endsWith('/packed-refs');

/**
 * Renaming a folder would take the protected files in it out of the way. No mount point can be
 * renamed, even under a later mount; and under one, it does not hinder moving files in and out.
 */
function foldersToPin(bounds: Bounds, rules: Rule[]): string[] {
  const pinned = new Set<string>();
  const protectedPaths = rules.filter(({ access }) => access !== 'write').map(({ path }) => path);
  for (const path of [...protectedPaths, ...bounds.watched.keys()]) {
    for (let up = dirname(path); up !== '/' && bounds.isWritable(dirname(up)); up = dirname(up)) {
      if (statusOf(up)) pinned.add(up);
    }
  }
  return [...pinned].sort();
}

/** Each gives a mounted path that the host has since replaced, if there is one. */
export interface MountWatch {
  /** Commands can now read or write what they must not. */
  lost(): string | undefined;
  /** Commands still see what was there before. */
  stale(): string | undefined;
}

/** Git and editors save a file by renaming a new one over it, and Linux then drops its mount. */
export function watchMounts(bounds: Bounds): MountWatch {
  const identity = ({ path, access }: Rule) => {
    const status = statusOf(path);
    // A file system soon gives a new file the number of a deleted one.
    return status && `${status.ino} ${status.isFile() && access !== 'write' && status.ctimeMs}`;
  };
  const watch = (matters: (rule: Rule) => unknown) => {
    const rules = process.platform === 'linux' ? bounds.rules.filter(matters) : [];
    const before = rules.map(identity);
    return () =>
      rules.find((rule, index) => {
        const now = identity(rule);
        return now !== before[index] && (now !== undefined || rule.access !== 'none');
      })?.path;
  };
  const guards = ({ path, access }: Rule) =>
    access === 'none' || (access === 'read' && bounds.isWritable(dirname(path)) && statusOf(path));
  return {
    lost: watch(guards),
    stale: watch(
      ({ path, access, source }) =>
        ((access === 'write' || source) && statusOf(path)) || isPackedRefs(path),
    ),
  };
}
