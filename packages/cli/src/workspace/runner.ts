import { formatDuration } from '../base/format.js';
import { capture, type Capture } from './capture.js';
import type { Environment } from './environment.js';
import { withoutRepository } from './git.js';

const GIT_MS = 10 * 60_000;
const OUTPUT_TAIL = 2000;
const NOBODY = ['-c', 'user.name=Longhaul', '-c', 'user.email=longhaul@localhost'];

interface Call extends Partial<Pick<Capture, 'input' | 'env' | 'signal' | 'mayFork'>> {
  limitMs?: number;
  /** What to call it in an error. */
  as?: string;
}

/** Runs programs that must succeed. A failure is thrown, with the end of what was printed. */
export class Runner {
  /** Give it the workspace for all that can start the project's own code, as git's hooks do. */
  constructor(
    private readonly cwd: string,
    private readonly place: { environment: Environment; env: NodeJS.ProcessEnv },
  ) {}

  async bytes(argv: string[], call: Call = {}): Promise<Buffer> {
    const { input, env, signal, mayFork, limitMs = GIT_MS, as = 'Git' } = call;
    const limit = AbortSignal.timeout(limitMs);
    const { exitCode, stdout, stderr } = await capture(this.place.environment, {
      argv,
      cwd: this.cwd,
      env: { ...withoutRepository(this.place.env), ...env },
      input,
      mayFork,
      signal: AbortSignal.any(signal ? [signal, limit] : [limit]),
    }).catch((error: unknown) => {
      throw limit.aborted
        ? new Error(`${as} was stopped after ${formatDuration(limitMs)}.`)
        : error;
    });
    if (exitCode === 0) return stdout;
    const output = `${String(stdout).trim()}\n${stderr}`.trim();
    const tail = [output.slice(-OUTPUT_TAIL), ...this.place.environment.notesOn(output)].join('\n');
    throw new Error(`${as} exited with ${exitCode}${tail ? `:\n${tail}` : '.'}`);
  }

  async script(command: string, call: Call): Promise<void> {
    await this.bytes(['sh', '-c', command], { ...call, mayFork: true });
  }

  async git(args: string[], call?: Call): Promise<string> {
    return String(await this.bytes(['git', ...args], call)).trimEnd();
  }

  async unstage(paths: string[]): Promise<void> {
    const reset = ['--literal-pathspecs', 'reset', '--quiet', '--pathspec-file-nul'];
    await this.git([...reset, '--pathspec-from-file=-'], { input: paths.join('\0') });
  }

  /** Commits the index, on a machine where nobody has given git a name or can unlock a key. */
  async commit(message: string, call?: Call): Promise<void> {
    const identity = await this.git(['var', 'GIT_COMMITTER_IDENT']).then(
      () => [],
      () => NOBODY,
    );
    const args = [...identity, 'commit', '--quiet', '--no-gpg-sign', '--file=-'];
    await this.git(args, { ...call, input: message, mayFork: true });
  }
}
