import type { Clock } from '../base/clock.js';
import { isRepository } from '../base/project.js';
import { finished, type Environment } from './environment.js';
import { MAX_SEARCH_SECONDS } from './limits.js';

/** In order, so that the same search gives the same result even when it is cut short. */
const WALK = ['--no-config', '--no-messages', '--hidden', '--glob=!.git', '--sort=path', '--null'];

/** What starts ripgrep, and where. */
export interface Searcher {
  environment: Environment;
  clock: Clock;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

interface Search {
  /** An absolute path. */
  root: string;
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** `enough`: the caller stopped it. */
export type SearchEnd = 'complete' | 'enough' | 'timeout';

/** Visits the files under the root, in order, but for those that ignore files leave out. */
export function walkFiles(
  searcher: Searcher,
  search: Search,
  visit: (path: string) => boolean,
): Promise<SearchEnd> {
  return ripgrep(searcher, { ...search, args: ['--files'], separator: '\0' }, visit);
}

/** Gives each record of ripgrep's output to `visit`, until that returns false. */
export async function ripgrep(
  { environment, clock, cwd, env }: Searcher,
  search: Search & { args: string[]; separator: string },
  visit: (record: string) => boolean,
): Promise<SearchEnd> {
  const { root, args, separator, signal, timeoutMs = MAX_SEARCH_SECONDS * 1000 } = search;
  // Inside a repository this flag would also apply the ignore files above it, which git does not.
  const outsideGit = isRepository(root) ? [] : ['--no-require-git'];
  const argv = [await findRipgrep(), ...WALK, ...outsideGit, ...args, '--', root];
  if (signal?.aborted) throw new Error('Interrupted.');
  const child = environment.spawn({ argv, cwd, env });

  let end: SearchEnd = 'complete';
  const stop = (reason: SearchEnd) => {
    if (end !== 'complete') return;
    end = reason;
    void child.stop();
  };
  const interrupt = () => stop('enough');
  const timer = clock.timer(timeoutMs, () => stop('timeout'));
  signal?.addEventListener('abort', interrupt);

  let pending = '';
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (complaint += text));
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    const records = (pending + text).split(separator);
    pending = records.pop() ?? '';
    if (end === 'complete' && !records.every((record) => visit(record))) stop('enough');
  });
  const exitCode = await finished(child).finally(() => {
    timer.cancel();
    signal?.removeEventListener('abort', interrupt);
  });

  if (signal?.aborted) throw new Error('Interrupted.');
  // 1 is no match; 2 with no complaint is a file that could not be opened.
  if (end === 'complete' && exitCode > 1 && complaint)
    throw new Error(complaint.replace(/^rg: /, '').trim());
  return end;
}

/** The packaged binary, or on a platform that has none, the user's own. */
export async function findRipgrep(): Promise<string> {
  try {
    return (await import('@vscode/ripgrep')).rgPath;
  } catch {
    return 'rg';
  }
}
