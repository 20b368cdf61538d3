import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';

/** Its input ends when Longhaul does. After a kill, dying commands may still write for a moment. */
const JANITOR = `trap '' HUP INT TERM; read -r _ || sleep 1; chmod -R u+rwx "$1"; rm -rf "$1"`;

/** The build puts it beside the bundle. Run from source, as by the tests, it is in dist/ too. */
const RESIDENT = import.meta.url.endsWith('.ts') ? '../../../dist/resident.cjs' : 'resident.cjs';

/** A sandbox's folder on the host. Commands can read it all, and write only `tmp`. */
export interface Scratch {
  path: string;
  remove(): Promise<void>;
}

/** In /tmp whatever TMPDIR says, because a socket's path has to be short. */
export function makeScratch(npmrc: string): Scratch {
  const path = mkdtempSync(join(realpathSync('/tmp'), 'longhaul-'));
  const janitor = spawn('/bin/sh', ['-c', JANITOR, 'janitor', path], {
    cwd: '/',
    env: { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const done = once(janitor, 'exit').catch(() => {});
  janitor.unref();
  (janitor.stdin as Socket).on('error', () => {}).unref();

  mkdirSync(join(path, 'tmp'));
  mkdirSync(join(path, 'shut-folder'), 0);
  writeFileSync(join(path, 'shut-file'), '', { mode: 0 });
  writeFileSync(join(path, 'empty'), '');
  writeFileSync(join(path, 'npmrc'), npmrc);
  copyFileSync(new URL(RESIDENT, import.meta.url), join(path, 'resident.cjs'));
  return {
    path,
    async remove() {
      janitor.ref();
      janitor.stdin.end('\n');
      await done;
    },
  };
}
