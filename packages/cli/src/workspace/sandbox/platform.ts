import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { isWithin, realPath, statusOf, type Bounds } from './bounds.js';
import { bubblewrapArguments, ISOLATION } from './bubblewrap.js';
import { PRIVATE, searchPath } from './policy.js';
import { BASE_PROFILE, seatbeltProfile } from './seatbelt.js';

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';
const PROBE_MS = 10_000;

const INSTALL =
  'Install bubblewrap: `sudo apt install bubblewrap`, `sudo dnf install bubblewrap` or ' +
  '`sudo pacman -S bubblewrap`.';
const NAMESPACES =
  'It needs user namespaces, which a container or an AppArmor rule may forbid. ' +
  'See "When there is no sandbox" in docs/sandbox.md.';

interface Place {
  project: string;
  env: NodeJS.ProcessEnv;
}

/** A program from PATH, but never from the project, where a command could have put it. */
export function findProgram(name: string, { project, env }: Place): string | undefined {
  return searchPath(env)
    .map((folder) => join(folder, name))
    .find((path) => {
      const real = realPath(path);
      return !isWithin(project, path) && !isWithin(project, real) && statusOf(real)?.isFile();
    });
}

/** Why this machine has no sandbox and what to do about it, if so. It takes about 10 ms. */
export async function whyNoSandbox(place: Place): Promise<string | undefined> {
  if (['/', ...PRIVATE].includes(place.project)) {
    return `It cannot be set up around all of ${place.project}. Work in a folder below that.`;
  }
  if (process.platform === 'darwin') {
    const complaint = await probe(SANDBOX_EXEC, ['-p', BASE_PROFILE]);
    return complaint && `sandbox-exec does not work here: ${complaint}`;
  }
  if (process.platform !== 'linux') return 'There is one only on Linux, WSL 2 and macOS.';
  const bwrap = findProgram('bwrap', place);
  if (!bwrap) return INSTALL;
  const complaint = await probe(bwrap, ISOLATION);
  return complaint && `Bubblewrap does not work here (${complaint}). ${NAMESPACES}`;
}

/** The start of a command line that runs the rest of it within the bounds. */
export function confinement(bounds: Bounds, scratch: string, place: Place): string[] {
  if (process.platform === 'darwin') return [SANDBOX_EXEC, '-p', seatbeltProfile(bounds, scratch)];
  const bwrap = findProgram('bwrap', place);
  if (!bwrap) throw new Error(INSTALL);
  return [bwrap, ...bubblewrapArguments(bounds, scratch), '--'];
}

function probe(program: string, args: string[]): Promise<string | undefined> {
  const options = { env: {}, cwd: '/', timeout: PROBE_MS };
  return new Promise((resolve) => {
    execFile(program, [...args, '/bin/sh', '-c', ':'], options, (error, _, stderr) => {
      resolve(error ? stderr.trim() || `it failed with ${error.code ?? error.signal}` : undefined);
    });
  });
}
