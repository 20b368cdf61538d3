import ignore, { type Ignore } from 'ignore';
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, type Dirent } from 'node:fs';
import { dirname } from 'node:path';
import type { Workspace } from './workspace.js';

/** Looks that nobody insists on take at most this share of a session's time. */
const SHARE_OF_TIME = 0.05;
/** A small project is looked at after every call, however fast the calls come. */
const FREE_MS = 2;
/** Folders are read from the top down, so what a huge project leaves out is its deepest part. */
const MAX_ENTRIES = 20_000;
/** A larger file is taken to be new whenever it is written. */
const MAX_HASHED_BYTES = 4 * 1024 ** 2;
/** These change whenever a program runs, whether or not it gets anywhere. */
const BY_PRODUCT = /^(?:\.git|node_modules|__pycache__|nohup\.out|logs?)$|\.(?:log|pid)$/;

interface Folder {
  /** Absolute, and ending in a slash. */
  path: string;
  /** The `.gitignore` files above it. */
  rules: { base: string; patterns: Ignore }[];
  isIgnored: boolean;
}

/**
 * Stands for the state of the project's files, so that the loop guard can tell a new state from an
 * old one. Of what git ignores only the names count, and only near the top: that shows a queue
 * getting shorter, but not a build that stamps the time on its output.
 */
export class Fingerprint {
  /** By path. Most files never change, and so the first look reads none. */
  readonly #files = new Map<string, { stamp: string; version: string }>();
  /** By their text. Each remembers its verdicts. */
  readonly #patterns = new Map<string, Ignore>();
  #nextLookAt?: number;

  constructor(private readonly workspace: Pick<Workspace, 'cwd' | 'dataDir'>) {}

  /** Undefined if looking would slow the session, unless the caller insists. */
  take({ insist }: { insist: boolean }): string | undefined {
    const began = performance.now();
    if (!insist && began < (this.#nextLookAt ?? 0)) return undefined;
    const cpu = process.cpuUsage();
    const state = this.#look();
    // On a busy machine the clock would count the time that others took.
    const { user, system } = process.cpuUsage(cpu);
    const cost = Math.min((user + system) / 1000, performance.now() - began);
    this.#nextLookAt = began + (cost - FREE_MS) / SHARE_OF_TIME;
    return state;
  }

  #look(): string {
    const sessions = `${dirname(this.workspace.dataDir)}/`;
    const folders: Folder[] = [{ path: `${this.workspace.cwd}/`, rules: [], isIgnored: false }];
    const lines: string[] = [];
    for (const folder of folders) {
      if (lines.length > MAX_ENTRIES) break;
      if (folder.path === sessions) continue;
      const entries = unlessGone(() => readdirSync(folder.path, { withFileTypes: true })) ?? [];
      const rules = this.#rulesIn(folder, entries);
      for (const entry of entries.filter(({ name }) => !BY_PRODUCT.test(name))) {
        const path = `${folder.path}${entry.name}${entry.isDirectory() ? '/' : ''}`;
        const isIgnored =
          folder.isIgnored ||
          rules.some(({ base, patterns }) => patterns.ignores(path.slice(base.length)));
        if (entry.isDirectory() && !folder.isIgnored) folders.push({ path, rules, isIgnored });
        const hasContent = !isIgnored && !entry.isDirectory();
        lines.push(hasContent ? `${path}\0${unlessGone(() => this.#versionOf(path))}` : path);
      }
    }
    return digest(lines.join('\0'));
  }

  #rulesIn({ path, rules }: Folder, entries: Dirent[]): Folder['rules'] {
    if (!entries.some((entry) => entry.name === '.gitignore' && entry.isFile())) return rules;
    const text = unlessGone(() => readFileSync(`${path}.gitignore`, 'utf8')) ?? '';
    const patterns = this.#patterns.get(text) ?? ignore({ allowRelativePaths: true }).add(text);
    this.#patterns.set(text, patterns);
    return [...rules, { base: path, patterns }];
  }

  #versionOf(path: string): string {
    const stats = lstatSync(path);
    const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    const known = this.#files.get(path);
    if (known?.stamp === stamp) return known.version;
    const isFirstLook = this.#nextLookAt === undefined;
    const isRead = !isFirstLook && stats.isFile() && stats.size <= MAX_HASHED_BYTES;
    const version = isRead ? `${stats.mode} ${digest(readFileSync(path))}` : stamp;
    this.#files.set(path, { stamp, version });
    return version;
  }
}

const digest = (data: string | Buffer) => createHash('sha1').update(data).digest('base64');

/** A running program may remove or lock anything at any moment. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
