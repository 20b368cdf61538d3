import type { AgentCommand } from '@longhaul/core';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stateError } from '../base/errors.js';
import { watchFolder } from './watch-folder.js';

/** Leaves a command for the session in `dir`. A rename makes it appear whole or not at all. */
export function post(dir: string, command: AgentCommand): void {
  const inbox = join(dir, 'inbox');
  const micros = Math.round((performance.timeOrigin + performance.now()) * 1000);
  const file = join(inbox, `${micros}-${randomUUID().slice(0, 8)}`);
  try {
    mkdirSync(inbox, { recursive: true, mode: 0o700 });
    writeFileSync(file, JSON.stringify(command), { mode: 0o600 });
    renameSync(file, `${file}.json`);
  } catch (error) {
    throw stateError('reach the session', error);
  }
}

/** The messages that wait for the session in `dir`. */
export function waitingMessages(dir: string): string[] {
  const inbox = join(dir, 'inbox');
  const commands = namesIn(inbox).map((name) => readCommand(join(inbox, name)));
  return commands.flatMap((command) => (command?.type === 'message.send' ? command.text : []));
}

/** Takes a command and its unique id. False leaves it in the inbox. */
type Receiver = (command: AgentCommand, id: string) => boolean;

/**
 * The commands that other terminals left for a session, one file each. A file is removed only
 * after it was received, so a crash can repeat an id but never lose a message.
 */
export class Inbox {
  readonly #dir: string;
  #receive?: Receiver;
  #unwatch?: () => void;

  /** A message waits for a resume. Any other command was meant for a run that is over. */
  constructor(sessionDir: string) {
    this.#dir = join(sessionDir, 'inbox');
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    this.#take((command) => command.type !== 'message.send');
  }

  listen(receive: Receiver): void {
    this.#receive = receive;
    this.#unwatch = watchFolder(this.#dir, () => this.drain());
    this.drain();
  }

  /** Receives what is there now, without waiting for the watcher. */
  drain(): void {
    if (this.#receive) this.#take(this.#receive);
  }

  close(): void {
    this.#receive = undefined;
    this.#unwatch?.();
  }

  #take(receive: Receiver): void {
    for (const name of namesIn(this.#dir)) {
      const file = join(this.#dir, name);
      const command = readCommand(file);
      if (command && receive(command, name.slice(0, -'.json'.length)))
        rmSync(file, { force: true });
    }
  }
}

function namesIn(inbox: string): string[] {
  try {
    return readdirSync(inbox)
      .filter((name) => name.endsWith('.json'))
      .sort();
  } catch {
    return [];
  }
}

function readCommand(file: string): AgentCommand | undefined {
  try {
    const command = JSON.parse(readFileSync(file, 'utf8')) as AgentCommand;
    return command.type === 'message.send' && typeof command.text !== 'string'
      ? undefined
      : command;
  } catch {
    return undefined;
  }
}
