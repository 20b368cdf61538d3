import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, stateError, UsageError } from '../base/errors.js';
import { isLive, lock, writerOf, type Writer } from './lock.js';
import { readHeader } from './header.js';
import { checkVersion } from './log-reader.js';
import { LOG_VERSION, type LogHeader } from './records.js';

export interface StoredSession {
  id: string;
  /** Holds the log, the inbox, saved outputs and checkpoints. */
  dir: string;
  log: string;
  header: LogHeader & { rebuilt?: true };
  updatedAt: number;
  /** Present while the session is live. */
  writer?: Writer;
}

/** The sessions on disk, one folder each. */
export class SessionStore {
  readonly #root: string;

  constructor(stateDir: string) {
    this.#root = join(stateDir, 'sessions');
  }

  create(cwd: string, project: string, worktree?: string): StoredSession {
    const id = randomBytes(4).toString('hex');
    const dir = join(this.#root, id);
    const log = join(dir, 'log.jsonl');
    const header: LogHeader = {
      type: 'log.opened',
      version: LOG_VERSION,
      id,
      cwd,
      project,
      worktree,
    };
    const timestamp = Date.now();
    try {
      mkdirSync(dir, { recursive: true, mode: 0o700 });
      const line = `${JSON.stringify({ ...header, timestamp })}\n`;
      writeFileSync(log, line, { mode: 0o600, flag: 'wx' });
    } catch (error) {
      // A folder without a header would never be listed, and so never be deleted.
      if (codeOf(error) !== 'EEXIST' && existsSync(dir)) rmSync(dir, { recursive: true });
      throw stateError('start a session log', error);
    }
    return { id, dir, log, header, updatedAt: timestamp };
  }

  /** The newest first; of one project, if given. */
  list(project?: string): StoredSession[] {
    return this.#ids()
      .flatMap((id) => this.#describe(id) ?? [])
      .filter(({ header }) => project === undefined || header.project === project)
      .sort((a, b) => b.updatedAt - a.updatedAt);
  }

  /** The sessions that are being written now. It reads no other's log, so it can be asked often. */
  live(project?: string): StoredSession[] {
    return this.#ids()
      .filter((id) => isLive(join(this.#root, id)))
      .flatMap((id) => this.#describe(id) ?? [])
      .filter(({ header }) => project === undefined || header.project === project);
  }

  /** The whole of an id, from as much of its beginning as tells it apart. */
  idOf(prefix: string): string {
    const [id, ...others] = this.#ids().filter((name) => prefix !== '' && name.startsWith(prefix));
    if (!id) throw new UsageError(`There is no session "${prefix}". See \`longhaul sessions\`.`);
    if (others.length > 0) {
      throw new UsageError(`"${prefix}" could be session ${[id, ...others].join(' or ')}.`);
    }
    return id;
  }

  /** Refuses a log that it cannot open. */
  find(prefix: string): StoredSession {
    const id = this.idOf(prefix);
    const session = this.#describe(id);
    if (!session) throw new UsageError(`The log in ${join(this.#root, id)} cannot be read.`);
    checkVersion(session.header);
    return session;
  }

  /** Refuses a live session, and no other, whatever state its log is in. */
  async delete(id: string): Promise<void> {
    const dir = join(this.#root, id);
    const unlock = await lock(dir, id, false);
    try {
      rmSync(dir, { recursive: true });
    } finally {
      unlock();
    }
  }

  #ids(): string[] {
    try {
      return readdirSync(this.#root);
    } catch {
      return [];
    }
  }

  #describe(id: string): StoredSession | undefined {
    const dir = join(this.#root, id);
    const log = join(dir, 'log.jsonl');
    try {
      const header = readHeader(log, id);
      const updatedAt = statSync(log).mtimeMs;
      return { id, dir, log, header, updatedAt, writer: writerOf(dir) };
    } catch {
      return undefined;
    }
  }
}
