import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute } from 'node:path';
import { codeOf } from '../base/errors.js';
import { finished, type Process } from './environment.js';
import { MAX_OUTPUT_BYTES } from './limits.js';
import { LineBuffer } from './line-buffer.js';
import { findRipgrep, type Searcher } from './ripgrep.js';

/** Nobody is there to page, to type a password or to close an editor. */
const UNATTENDED = { PAGER: 'cat', GIT_PAGER: 'cat', GIT_EDITOR: 'true', GIT_TERMINAL_PROMPT: '0' };
/** How long output is still awaited from what a finished command left running. */
const LINGER_MS = 100;
/** The pause between reads of a command that will not stop printing, so that it costs little. */
const FLOOD_PAUSE_MS = 3;

const NONCE = randomUUID();
const EXIT_MARK = new RegExp(`\x1e${NONCE} (\\d+)\n`);
const AMPERSAND = /(?<![&|<>\\])&(?=[\s)]|$)| &(?![&>])/;

/** The command is in no process's arguments, so `pkill -f` or `pgrep -f` in it cannot find itself. */
const EVALUATE = '__script=$LONGHAUL_SCRIPT; unset LONGHAUL_SCRIPT; eval " $__script"';

/**
 * `cat` gives the command a true pipe: Node's are sockets, on which `> /dev/stderr` fails. The
 * exit code follows the output through that pipe, which shows where a command's output ends even
 * while a server that it started holds the pipe open. Both outlast SIGTERM, to pass on last words.
 * Without `--norc`, bash takes a socket on its input for a remote login, and runs `~/.bashrc`.
 */
const launcher = (
  redirections: string,
) => `shell=sh; command -v bash >/dev/null && shell='bash --norc'
trap '' TERM
{ trap : TERM; $shell -c '${EVALUATE}' ${redirections}; printf '\\036${NONCE} %d\\n' $?; } | cat`;

export interface ShellHost extends Omit<Searcher, 'clock'> {
  redact: (text: string) => string;
}

export interface ShellOptions {
  /** Absolute. By default, the working folder. */
  cwd?: string;
  input?: boolean;
}

/** A shell command that has been started. */
export class Shell {
  /** The command's own exit code. Rejects with the cause if it could not start. */
  readonly exited: Promise<number>;
  /** Resolves once nothing holds its output open. Never rejects. */
  readonly closed: Promise<void>;
  /** Whether it has a `&`, and so may mean to leave something running. */
  readonly forks: boolean;
  /** Gets both output streams in their order, free of keys, in pieces that end with a line. */
  onText: (text: string) => void = () => {};
  isClosed = false;
  bytes = 0;
  readonly #lines: LineBuffer;
  readonly #redact: ShellHost['redact'];
  readonly process: Process;

  static async start(host: ShellHost, command: string, options: ShellOptions = {}): Promise<Shell> {
    if (command.includes('\0')) throw new Error('A command cannot hold a NUL character.');
    const { cwd = host.cwd, input } = options;
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
      const isOwn = cwd === host.cwd;
      throw new Error(isOwn ? `The working folder ${cwd} no longer exists.` : `No folder ${cwd}.`);
    }
    // Last, so that the user's own ripgrep comes first.
    const rg = await findRipgrep();
    const folders = [host.env.PATH ?? '/usr/bin:/bin', ...(isAbsolute(rg) ? [dirname(rg)] : [])];
    const env = { ...host.env, ...UNATTENDED, PATH: folders.join(delimiter) };
    return new Shell(
      { environment: host.environment, redact: host.redact, cwd, env },
      command,
      input,
    );
  }

  private constructor(
    { environment, cwd, env, redact }: ShellHost,
    readonly command: string,
    input?: boolean,
  ) {
    this.forks = AMPERSAND.test(command);
    this.#redact = redact;
    this.#lines = new LineBuffer(redact);
    // Through a spare descriptor, a job keeps the pipe open even if it has redirected its output.
    const argv = ['/bin/sh', '-c', launcher(this.forks ? '2>&1 9>&1' : '2>&1')];
    const child = environment.spawn({
      argv,
      cwd,
      input,
      env: { ...env, LONGHAUL_SCRIPT: command },
    });
    this.process = child;
    // The command's own errors are in its output; these are the launcher's.
    child.stderr.resume();

    const ended = finished(child).finally(() => {
      this.isClosed = true;
      this.flush();
    });
    this.closed = ended.catch(() => {}).then(() => {});
    this.exited = new Promise((resolve, reject) => {
      const onExit = (code: number) => resolve(child.settle?.().then(() => code) ?? code);
      child.stdout.on('data', (chunk: Buffer) => this.#take(chunk, onExit));
      ended.then(
        (code) => resolve(code || 1),
        (error: Error) => reject(explain(error)),
      );
    });
  }

  /** Whether its output ends within a moment, as it does unless something was left running. */
  async closesSoon(): Promise<boolean> {
    let timer: NodeJS.Timeout | undefined;
    const moment = new Promise((resolve) => {
      // A busy machine may run the timer before it has looked at the pipe.
      timer = setTimeout(() => setImmediate(resolve), LINGER_MS);
    });
    await Promise.race([this.closed, moment]);
    clearTimeout(timer);
    return this.isClosed;
  }

  /** Gives `onText` the line that has begun and not ended, such as a prompt. */
  flush(): void {
    this.#emit(this.#lines.flush());
  }

  #take(chunk: Buffer, onExit: (code: number) => void): void {
    const text = this.#lines.push(chunk);
    const mark = EXIT_MARK.exec(text);
    this.bytes += chunk.length;
    this.#emit(mark ? text.replace(mark[0], '') : text);
    if (mark) onExit(Number(mark[1]));
    if (this.bytes <= MAX_OUTPUT_BYTES) return;
    const output = this.process.stdout.pause();
    setTimeout(() => output.resume(), FLOOD_PAUSE_MS).unref();
  }

  #emit(text: string): void {
    if (text) this.onText(this.#redact(text));
  }
}

function explain(error: Error): Error {
  if (codeOf(error) !== 'E2BIG') return error;
  return new Error('The command is too long for the system. Write it to a file and run that.');
}
