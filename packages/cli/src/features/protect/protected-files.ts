import { existsSync, lstatSync, readFileSync, realpathSync, rmSync, mkdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { writeAtomically } from '../../workspace/atomic-write.js';
import { walkFiles } from '../../workspace/ripgrep.js';
import type { Workspace } from '../../workspace/workspace.js';
import { writeVersions, type Write } from '../checkpoints/store/restore.js';
import { ANY_SIZE, fileAt, isUnsaved, Versions } from '../checkpoints/store/versions.js';

/** Python writes these anew when a test has been put back, and no check would count again. */
const BYTECODE = /(^|\/)__pycache__\//;

interface Saved {
  globs: string[];
  copies: Write[];
}

/** The files that some globs name, with copies of them. Paths are relative to the working folder. */
export class ProtectedFiles {
  readonly root: string;
  readonly #patterns: { glob: string; bases: string[]; matches: (path: string) => boolean }[];
  readonly #versions: Versions;
  /** It is there from the start of a run to its end, and so after a kill. */
  readonly #listFile: string;
  #copies = new Map<string, Write>();
  /** How each file looked when it last had the content of its copy. */
  readonly #stamps = new Map<string, string>();

  constructor(
    globs: string[],
    private readonly workspace: Workspace,
    private readonly except: string[],
  ) {
    this.root = realpathSync(workspace.cwd);
    this.#versions = new Versions(join(workspace.dataDir, 'protected'));
    this.#listFile = join(workspace.dataDir, 'protected', 'files.json');
    // As in .gitignore: a folder stands for all in it, and a name with no slash holds at any depth.
    this.#patterns = globs.map((glob) => {
      // A slash in front ties it to the working folder, unless the glob is an absolute path.
      const isTied = existsSync(join(this.root, picomatch.scan(glob).base));
      const path = (isTied ? join : resolve)(workspace.cwd, glob);
      const own = relative(workspace.cwd, path) || '**';
      const forms = /\/./.test(glob) ? [own] : [own, `**/${own}`];
      // What a link leads to is what the check reads.
      const { base, glob: rest } = picomatch.scan(own);
      const start = resolve(this.root, base);
      if (existsSync(start)) forms.push(join(relative(this.root, realpathSync(start)), rest));
      const isMatch = picomatch(
        forms.flatMap((form) => [form, `${form}/**`]),
        { dot: true },
      );
      const isNamed = (path: string) => `${path}/`.startsWith(`${own}/`);
      const bases = [own, ...forms.map((form) => picomatch.scan(form).base)];
      return { glob, bases, matches: (path) => isNamed(path) || isMatch(path) };
    });
  }

  matches(path: string): boolean {
    return this.#patterns.some(({ matches }) => matches(path));
  }

  /**
   * Copies the files as they are now. After a kill the old copies stand, but for the files that
   * `isUsers` or that no glob named then. It gives the globs that match nothing.
   */
  async copy(isUsers: () => Promise<(path: string) => boolean>): Promise<string[]> {
    const old = existsSync(this.#listFile)
      ? (JSON.parse(readFileSync(this.#listFile, 'utf8')) as Saved)
      : undefined;
    const inForce = this.#patterns.filter(({ glob }) => old?.globs.includes(glob));
    const isTheirs = old && (await isUsers());
    const isFresh = (path: string) =>
      !inForce.some(({ matches }) => matches(path)) || isTheirs?.(path);
    const found = await this.#find();
    const copies = [
      ...(old?.copies ?? []).filter(({ path }) => !isFresh(path)),
      ...found.filter(isFresh).map((path) => ({ path, ...this.#save(path) })),
    ].filter(({ version }) => !isUnsaved(version));
    this.#copies = new Map(copies.map((copy) => [copy.path, copy]));
    this.#stamps.clear();
    mkdirSync(dirname(this.#listFile), { recursive: true });
    const globs = this.#patterns.map(({ glob }) => glob);
    await writeAtomically(this.#listFile, JSON.stringify({ globs, copies } satisfies Saved));
    const paths = [...this.#copies.keys()];
    return this.#patterns.filter(({ matches }) => !paths.some(matches)).map(({ glob }) => glob);
  }

  /** What would put back the files that are changed or gone. It reads only those that look different. */
  changed(): Write[] {
    return [...this.#copies.values()].filter(({ path, version }) => {
      const { ino, ctimeMs, size } = fileAt(resolve(this.root, path)) ?? {};
      const stamp = `${ino} ${ctimeMs} ${size}`;
      if (this.#stamps.get(path) === stamp) return false;
      if (this.#save(path).version !== version) return true;
      this.#stamps.set(path, stamp);
      return false;
    });
  }

  /** The files that match, and of which there is no copy. */
  async unknown(): Promise<string[]> {
    const paths = (await this.#find()).filter((path) => !this.#copies.has(path));
    return paths.filter((path) => !isUnsaved(this.#save(path).version));
  }

  write(writes: Write[]): void {
    for (const { path } of writes) this.#clearWay(dirname(resolve(this.root, path)));
    writeVersions({ root: this.root, versions: this.#versions }, writes, Infinity);
  }

  /** The next run takes the files as they are then. */
  release(): void {
    rmSync(this.#listFile, { force: true });
  }

  #save(path: string) {
    return this.#versions.save(resolve(this.root, path), ANY_SIZE);
  }

  /** Ignored files are found only where a glob names them or their folder. */
  async #find(): Promise<string[]> {
    const { host: environment, env, clock } = this.workspace;
    const bases = this.#patterns.flatMap(({ bases }) =>
      bases.map((base) => resolve(this.root, base)),
    );
    const found = new Set<string>();
    const visit = (path: string) => {
      const name = relative(this.root, path);
      const isExempt = this.except.includes(path) || BYTECODE.test(name);
      if (this.matches(name) && !isExempt && fileAt(path)) found.add(name);
      return true;
    };
    for (const root of new Set(bases.filter((base) => existsSync(base)))) {
      visit(root);
      const end = await walkFiles({ environment, env, clock, cwd: this.root }, { root }, visit);
      if (end !== 'complete')
        throw new Error(`${root} is too large to search for protected files.`);
    }
    return [...found];
  }

  /** Removes a link or a file that has taken the place of a folder. */
  #clearWay(folder: string): void {
    if (!folder.startsWith(`${this.root}/`)) return;
    this.#clearWay(dirname(folder));
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) rmSync(folder);
  }
}
