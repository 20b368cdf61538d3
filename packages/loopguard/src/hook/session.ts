import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { hash } from '../detector/fingerprint/hash.js';
import { LoopGuard } from '../guard/loop-guard.js';
import type { GuardState } from '../guard/state.js';

/** A call that was let through, and has no result yet. */
interface OpenCall {
  id: string;
  step: number;
  at: number;
}

interface Stored {
  guard?: GuardState;
  open?: OpenCall[];
  stopped?: string;
}

/** A call that the user refuses stays open for ever, so only a recent one is taken to be running. */
const PARALLEL_MS = 2000;
const MAX_OPEN = 64;
/** A hook holds the lock for milliseconds. One this old was left by a hook that was killed. */
const STALE_LOCK_MS = 3000;
const KEEP_MS = 7 * 24 * 60 * 60 * 1000;

/** What is kept between the hooks of one agent. Hooks are not told which calls are parallel. */
export class Session {
  readonly guard: LoopGuard;
  /** Why the run is over, if the agent could not be told to stop at the time. */
  stopped: string | undefined;
  #open: OpenCall[];

  constructor({ guard, open = [], stopped }: Stored = {}) {
    this.guard = new LoopGuard({ state: guard });
    this.stopped = stopped;
    this.#open = open.filter(({ id }) => typeof id === 'string');
  }

  /** A call that starts while another is running comes from the same reply of the model. */
  currentStep(): number {
    const latest = this.#open.at(-1);
    return latest && Math.abs(Date.now() - latest.at) < PARALLEL_MS ? latest.step : Math.random();
  }

  begin(id: string | undefined, step: number): void {
    if (id) this.#open = [...this.#open, { id, step, at: Date.now() }].slice(-MAX_OPEN);
  }

  end(id: string | undefined): { step?: number; durationMs?: number } {
    const call = this.#open.findLast((open) => open.id === id);
    this.#open = this.#open.filter((open) => open.id !== id);
    return call ? { step: call.step, durationMs: Date.now() - call.at } : {};
  }

  toJSON(): Stored {
    return { guard: this.guard.toJSON(), open: this.#open, stopped: this.stopped };
  }
}

/** Loads the session that these ids name, and saves it after `use`. Parallel hooks take turns. */
export async function withSession<T>(ids: string[], use: (session: Session) => Promise<T>) {
  const { XDG_STATE_HOME: home = '' } = process.env;
  const folder = join(isAbsolute(home) ? home : join(homedir(), '.local/state'), 'longhaul/hook');
  const file = join(folder, `${hash(JSON.stringify(ids)).toString(36)}.json`);
  if (!fs.existsSync(file)) prepare(folder);

  const lock = `${file}.lock`;
  while (!take(lock)) await new Promise((resolve) => setTimeout(resolve, 5));
  try {
    const session = load(file);
    const result = await use(session);
    const draft = `${file}.${process.pid}`;
    fs.writeFileSync(draft, JSON.stringify(session), { mode: 0o600 });
    fs.renameSync(draft, file);
    return result;
  } finally {
    removeFile(lock);
  }
}

/** State that is missing or damaged costs only the memory of the last few calls. */
function load(file: string): Session {
  try {
    return new Session(JSON.parse(fs.readFileSync(file, 'utf8')) as Stored);
  } catch {
    return new Session();
  }
}

function take(lock: string): boolean {
  try {
    fs.writeFileSync(lock, '', { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    if (ageOf(lock) > STALE_LOCK_MS) removeFile(lock);
    return false;
  }
}

/** A new session clears away those that have long been idle. */
function prepare(folder: string): void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const files = fs.readdirSync(folder).map((name) => join(folder, name));
  for (const file of files) if (ageOf(file) > KEEP_MS) removeFile(file);
}

const ageOf = (file: string) =>
  Math.abs(Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()));

const removeFile = (file: string) => fs.rmSync(file, { force: true });
