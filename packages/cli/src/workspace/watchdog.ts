import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/**
 * Reads `+ ID` and `- ID` lines to keep a list of sessions. Its input ends when Longhaul does,
 * however that happens, and then it ends whatever is still on the list.
 */
const SCRIPT = `
trap '' HUP INT TERM
sessions=' '
while read -r sign id; do
  case $sign$sessions in
    +*) sessions="$sessions$id " ;;
    -*" $id "*) sessions="\${sessions%% $id *} \${sessions#* $id }" ;;
  esac
done
[ "$sessions" = ' ' ] && exit
for signal in TERM KILL; do
  for id in $sessions; do kill -s $signal -- -$id; done
  for file in /proc/[0-9]*/stat; do
    read -r stat <"$file" || continue
    set -- \${stat##*) }
    case $sessions in *" $4 "*) kill -s $signal -- -$3 ;; esac
  done
  [ $signal = TERM ] && sleep 0.5
done`;

/**
 * What a child runs first, with the watchdog's input as descriptor 3. That input cannot end while
 * the child holds it, so there is no moment at which Longhaul's death leaves the child unwatched.
 */
export const ENLIST = 'echo + $$ >&3; exec 3>&-';

let input: Socket | undefined;

/** The input of this process's one watchdog, which starts on first need. */
export function watchdogInput(): Socket {
  if (input) return input;
  // Not named after Longhaul, or a kill by that name would take both.
  const watchdog = spawn('/bin/sh', ['-c', SCRIPT, 'watchdog'], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const replace = () => (input = undefined);
  watchdog.on('error', replace).on('exit', replace).unref();
  input = watchdog.stdin as Socket;
  return input.on('error', () => {}).unref();
}

/** Takes an ended session off the list, before the system can give its id to a stranger. */
export function discharge(session: number): void {
  input?.write(`- ${session}\n`);
}
