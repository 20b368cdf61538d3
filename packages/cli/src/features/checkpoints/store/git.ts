import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { GIT_NOT_FOUND, hostGit } from '../../../workspace/git.js';

/** It outranks the project's `.gitattributes`, so that a file is stored byte for byte. */
const ATTRIBUTES = '* -text -filter -ident !eol !working-tree-encoding !diff\n';

const SETTINGS = [
  'core.looseCompression=1',
  'core.quotePath=false',
  'core.protectNTFS=false',
  'index.version=4',
].flatMap((setting) => ['-c', setting]);

export class GitMissing extends Error {}

interface Call {
  input?: string;
  /** An index file to use in place of the store's. */
  index?: string;
  /** Whether the command looks at the project's files. */
  inFolder?: boolean;
  signal?: AbortSignal;
}

/**
 * Git on a store of Longhaul's own. It is given no config, of the system, the user or the project,
 * so nothing can name a hook, a filter or a monitor for it to run.
 */
export class Git {
  constructor(
    readonly store: string,
    readonly root: string,
    readonly env: NodeJS.ProcessEnv,
  ) {}

  /** Makes the store, or clears what a killed git left in it. Only the session's writer may. */
  async prepare(signal?: AbortSignal): Promise<void> {
    for (const file of ['index', 'config', 'HEAD']) {
      rmSync(join(this.store, `${file}.lock`), { force: true });
    }
    await this.run(['init', '--quiet', '--bare', '--template='], { signal });
    mkdirSync(join(this.store, 'info'), { recursive: true });
    writeFileSync(join(this.store, 'info/attributes'), ATTRIBUTES);
  }

  async run(args: string[], { input, index, inFolder, signal }: Call = {}): Promise<Buffer> {
    const { exitCode, stdout, stderr } = await hostGit(this.root, [...SETTINGS, ...args], {
      cwd: inFolder ? this.root : this.store,
      env: {
        PATH: this.env.PATH,
        GIT_CONFIG_NOSYSTEM: '1',
        GIT_ATTR_NOSYSTEM: '1',
        GIT_DEFAULT_HASH: 'sha1',
        GIT_DEFAULT_REF_FORMAT: 'files',
        GIT_DIR: this.store,
        ...(inFolder && { GIT_WORK_TREE: this.root }),
        ...(index && { GIT_INDEX_FILE: index }),
      },
      input,
      signal,
    });
    if (exitCode === GIT_NOT_FOUND) throw new GitMissing('git is not installed');
    if (exitCode !== 0) throw new Error(`git ${args[0]} failed (${stderr.split('\n').at(-1)})`);
    return stdout;
  }

  /** For a command whose output `-z` divides. */
  async list(args: string[], call?: Call): Promise<string[]> {
    return String(await this.run(args, call))
      .split('\0')
      .slice(0, -1);
  }

  /** Puts `MODE ID` at each path of an index. Null takes the path out. */
  async setEntries(entries: [path: string, entry: string | null][], call?: Call): Promise<void> {
    if (entries.length === 0) return;
    const lines = entries.map(([path, entry]) => `${entry ?? `0 ${'0'.repeat(40)}`}\t${path}\0`);
    await this.run(['update-index', '-z', '--index-info'], { ...call, input: lines.join('') });
  }

  async writeTree(call?: Call): Promise<string> {
    return String(await this.run(['write-tree'], call)).trim();
  }

  /** The file of patterns that the user has git ignore, beside the project's. It need not exist. */
  async usersIgnoreFile(signal: AbortSignal): Promise<string> {
    const { HOME = '', XDG_CONFIG_HOME } = this.env;
    const args = ['config', '--path', 'core.excludesFile'];
    const { stdout } = await hostGit(this.root, args, { cwd: this.root, env: this.env, signal });
    const usual = join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git/ignore');
    return resolve(this.root, String(stdout).trim() || usual);
  }
}
