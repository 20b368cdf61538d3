import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { codeOf } from '../base/errors.js';
import { printable } from '../base/printable.js';
import { finished, type Process } from './environment.js';
import { MAX_OUTPUT_BYTES } from './limits.js';
import { LineBuffer } from './line-buffer.js';
import type { Workspace } from './workspace.js';

/** How long output is still awaited from what a finished command left running. */
const LINGER_MS = 100;
/** The pause between reads of a background process, so that a flood costs little. */
const DRAIN_MS = 20;

/** Nobody is there to page, to type a password or to close an editor. */
const UNATTENDED = { PAGER: 'cat', GIT_PAGER: 'cat', GIT_EDITOR: 'true', GIT_TERMINAL_PROMPT: '0' };

const NONCE = randomUUID();
const EXIT_MARK = new RegExp(`\x1e${NONCE} (\\d+)\n`);

/** The command is in no process's arguments, so `pkill -f` or `pgrep -f` in it cannot find itself. */
const EVALUATE = '__script=$LONGHAUL_SCRIPT; unset LONGHAUL_SCRIPT; eval " $__script"';

/**
 * `cat` gives the command a true pipe: Node's are sockets, on which `> /dev/stderr` fails. The
 * exit code follows the output through that pipe, which shows where a command's output ends even
 * while a server that it started holds the pipe open. Both outlast SIGTERM, to pass on last words.
 */
const LAUNCHER = `shell=sh; command -v bash >/dev/null && shell=bash
trap '' TERM
{ trap : TERM; $shell -c '${EVALUATE}' 2>&1; printf '\\036${NONCE} %d\\n' $?; } | cat`;

type Cut = 'timeout' | 'interrupt' | 'flood';
export type Ending = { exitCode: number } | { cut: Cut };

interface CommandOptions {
  signal: AbortSignal;
  timeoutMs: number;
  /** Both output streams in their order, free of keys and of control characters. */
  onText: (text: string) => void;
}

/** Runs a command to its end. What it leaves in the background lives until `endProcesses`. */
export async function runCommand(
  workspace: Workspace,
  command: string,
  { signal, timeoutMs, onText }: CommandOptions,
): Promise<Ending> {
  if (signal.aborted) return { cut: 'interrupt' };
  const child = start(workspace, command);
  const lines = new LineBuffer(workspace.redact);
  const emit = (text: string) => {
    if (text) onText(workspace.redact(printable(text.replace(/\r+\n?/g, '\n'))));
  };

  let exitCode: number | undefined;
  let cut: Cut | undefined;
  let bytes = 0;
  let timer: NodeJS.Timeout | undefined;
  let interrupt = () => {};

  try {
    await new Promise<void>((resolve, reject) => {
      const stop = (reason: Cut) => {
        if (cut || exitCode !== undefined) return;
        cut = reason;
        child.stop().then(() => setImmediate(resolve), reject);
      };
      interrupt = () => stop('interrupt');
      signal.addEventListener('abort', interrupt);
      timer = setTimeout(stop, timeoutMs, 'timeout');

      child.stdout.on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > MAX_OUTPUT_BYTES) stop('flood');
        if (cut === 'flood') return;
        const text = lines.push(chunk);
        const mark = EXIT_MARK.exec(text);
        emit(mark ? text.replace(mark[0], '') : text);
        if (!mark || cut) return;
        exitCode = Number(mark[1]);
        clearTimeout(timer);
        timer = setTimeout(resolve, LINGER_MS);
      });
      finished(child).then(
        (code) => {
          if (cut) return;
          exitCode ??= code || 1;
          resolve();
        },
        (error: Error) => reject(explain(error, workspace.cwd)),
      );
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', interrupt);
    leave(child);
  }
  emit(lines.flush());
  return cut ? { cut } : { exitCode: exitCode ?? 1 };
}

function start({ environment, cwd, env }: Workspace, command: string): Process {
  if (command.includes('\0')) throw new Error('A command cannot hold a NUL character.');
  const child = environment.spawn({
    argv: ['/bin/sh', '-c', LAUNCHER],
    cwd,
    env: { ...env, ...UNATTENDED, LONGHAUL_SCRIPT: command },
  });
  // The command's own errors are in its output; these are the launcher's.
  child.stderr.resume();
  return child;
}

function explain(error: Error, cwd: string): Error {
  if (codeOf(error) === 'E2BIG') {
    return new Error('The command is too long for the system. Write it to a file and run that.');
  }
  return existsSync(cwd) ? error : new Error(`The working folder ${cwd} no longer exists.`);
}

/** Discards later output: unread, it would block a server, and a closed pipe would kill it. */
function leave(child: Process): void {
  const output = child.stdout;
  if (output.destroyed) return;
  child.unref();
  output.removeAllListeners('data');
  output.on('data', () => {
    output.pause();
    setTimeout(() => output.resume(), DRAIN_MS).unref();
  });
}
