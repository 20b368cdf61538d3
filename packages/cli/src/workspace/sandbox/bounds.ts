import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Verdict } from '../environment.js';

/** With `private`, the sandbox has a folder of its own in place of the host's. */
type Access = 'write' | 'read' | 'private' | 'none';

export interface Rule {
  /** Absolute, with links followed. The rule covers all below it that has no rule of its own. */
  path: string;
  access: Access;
  /** Why it allows no more, and which setting would. */
  reason: string;
  /** The folder of the host's that commands find at the path, if it is another. Linux only. */
  source?: string;
}

const ELSEWHERE: Rule = {
  path: '/',
  access: 'read',
  reason:
    'the sandbox allows writes only in the project and $TMPDIR. The user can add to `[sandbox] write`',
};

/** What may be read and written: the one list from which mounts, profiles and refusals all come. */
export class Bounds {
  readonly #rules: Map<string, Rule>;
  /**
   * Links and missing files that must stay as they are, each with its target if it is a link.
   * Nothing can be mounted over either, so they are watched.
   */
  readonly watched: Map<string, string | undefined>;
  /** Folders that have to exist to be mounted, and that the host may remove when they are empty. */
  readonly needed: string[];

  constructor(base?: Bounds) {
    this.#rules = new Map(base ? base.#rules : []);
    this.watched = new Map(base?.watched);
    this.needed = base?.needed ?? [];
  }

  /** Each after those that it lies within. */
  get rules(): Rule[] {
    return [...this.#rules.values()].sort((a, b) => a.path.length - b.path.length);
  }

  ruleFor(path: string): Rule {
    return this.#rules.get(path) ?? (path === '/' ? ELSEWHERE : this.ruleFor(dirname(path)));
  }

  isWritable(path: string): boolean {
    return this.ruleFor(path).access === 'write';
  }

  verdict(path: string, wanted: 'read' | 'write'): Verdict {
    const { access, reason } = this.ruleFor(path);
    return access === 'write' || access === wanted ? { allowed: true } : { allowed: false, reason };
  }

  set(path: string, access: Access, reason = ELSEWHERE.reason, source?: string): void {
    const real = realPath(path);
    this.#rules.set(real, { path: real, access, reason, source });
  }

  /** Takes away the leave to write the path, if there was any. */
  protect(path: string, reason: string): void {
    if (this.isWritable(realPath(path))) this.set(path, 'read', reason);
  }

  /** Hides the path and all below it, whatever was allowed there. */
  hide(path: string, reason: string): void {
    const real = realPath(path);
    for (const inner of this.#rules.keys()) if (isWithin(real, inner)) this.#rules.delete(inner);
    if (this.verdict(real, 'read').allowed) this.set(real, 'none', reason);
  }
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? '/' : `${folder}/`);
}

/** With links followed, as far as the path exists. */
export function realPath(path: string): string {
  return existsSync(path)
    ? realpathSync.native(path)
    : join(realPath(dirname(path)), basename(path));
}

/** Undefined for what is missing or out of reach. */
export function statusOf(path: string) {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
