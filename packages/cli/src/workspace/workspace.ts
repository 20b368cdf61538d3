import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { Refusal } from '../base/errors.js';
import { systemClock, type Clock } from '../base/clock.js';
import type { Redactor } from '../base/credentials.js';
import { followLinks } from './atomic-write.js';
import { Background } from './background.js';
import type { Environment } from './environment.js';
import { Host } from './host.js';
import { walkFiles } from './ripgrep.js';
import { SavedOutput } from './saved-output.js';
import { Seen } from './seen.js';

const MAX_LISTING_MS = 5000;
const TILDE = /^~(?=\/|$)/;

export interface WorkspaceOptions {
  cwd: string;
  /** The session's folder. `outputs/` is made in it on first need. */
  dataDir: string;
  /** The tools' environment, already free of keys. */
  env: NodeJS.ProcessEnv;
  /** Removes keys from text. */
  redact: (text: string) => string;
  /** The same, for text that comes in pieces. By default each piece is taken alone. */
  redactStream?: Redactor['stream'];
  clock?: Clock;
  /** Whether grep may show matches from a file that it came across. The path is absolute. */
  mayRead: (path: string) => boolean;
  /** The most characters that one result may give the model. */
  outputLimit: () => number;
}

/** The working folder, and all that the tools keep between calls. */
export class Workspace {
  readonly cwd: string;
  readonly dataDir: string;
  readonly env: WorkspaceOptions['env'];
  readonly redact: WorkspaceOptions['redact'];
  readonly mayRead: WorkspaceOptions['mayRead'];
  readonly outputLimit: WorkspaceOptions['outputLimit'];
  readonly seen: Seen;
  readonly background: Background;
  readonly clock: Clock;
  /** For Longhaul's own programs, such as the search for protected files. */
  readonly host: Environment = new Host();
  /** For all that the model or the project has a say in. It may change between steps. */
  environment: Environment = new Host();
  /** Each says why no file tool may write an absolute path, if it has a reason. */
  readonly protections: ((path: string) => string | undefined)[] = [];
  /** A file tool awaits this before it writes or deletes a file. The path is as `locate` gave it. */
  beforeWrite?: (path: string) => Promise<void>;

  constructor(options: WorkspaceOptions) {
    this.cwd = resolve(options.cwd);
    this.dataDir = resolve(options.dataDir);
    this.env = options.env;
    this.redact = options.redact;
    this.mayRead = options.mayRead;
    this.outputLimit = options.outputLimit;
    this.seen = new Seen(join(this.dataDir, 'seen.jsonl'));
    this.clock = options.clock ?? systemClock;
    const { redact, redactStream: stream = (write) => ({ write, end() {} }) } = options;
    this.background = new Background(join(this.dataDir, 'outputs'), { redact, stream });
  }

  /** `~` is the home folder, as it is to the permissions that judged the path. */
  resolve(path: string): string {
    return this.environment.hostPath(resolve(this.cwd, path.replace(TILDE, homedir)));
  }

  /** Where a read or a write of the path would land. Throws why, if the environment refuses it. */
  async locate(path: string, access: 'read' | 'write'): Promise<string> {
    const real = await followLinks(this.resolve(path));
    const verdict = this.environment[access === 'read' ? 'mayRead' : 'mayWrite'](real);
    if (!verdict.allowed) throw new Refusal(verdict.reason);
    for (const whyNot of access === 'write' ? this.protections : []) {
      const reason = whyNot(real) ?? whyNot(this.resolve(path));
      if (reason) throw new Refusal(reason);
    }
    return real;
  }

  /** A path as it is shown: relative within the working folder, and absolute outside it. */
  nameOf(path: string): string {
    const absolute = this.resolve(path);
    if (absolute === this.cwd) return '.';
    if (!absolute.startsWith(`${this.cwd}/`)) return absolute;
    return absolute.slice(this.cwd.length + 1).replace(TILDE, './~');
  }

  /** The first files that are not ignored, as relative paths; none if they cannot be listed. */
  async listFiles(limit: number): Promise<string[]> {
    const names: string[] = [];
    const search = { root: this.cwd, timeoutMs: MAX_LISTING_MS };
    await walkFiles(this, search, (path) => names.push(this.nameOf(path)) < limit).catch(() => {});
    return names.slice(0, limit);
  }

  /** `reserved` characters of the limit are kept for what the caller adds. */
  collectOutput(reserved = 0): SavedOutput {
    const limit = Math.max(1, Math.floor(this.outputLimit()) - reserved);
    return new SavedOutput(join(this.dataDir, 'outputs'), limit);
  }

  /** The text without keys; if it is too long, saved whole and given as head, tail and path. */
  async fit(text: string): Promise<string> {
    const output = this.collectOutput();
    output.write(this.redact(text));
    return output.finish();
  }

  /** Ends whatever commands left running. The workspace stays usable. */
  async endProcesses(): Promise<void> {
    await this.background.stopAll();
    await Promise.all([this.host.endProcesses(), this.environment.endProcesses()]);
  }
}
