import type { AgentEvent } from '@longhaul/core';
import type { AssistantMessage } from '../base/messages.js';

/** Raise it only together with a migration: every log ever written must still open. */
export const LOG_VERSION = 1;

/** The first line of a log. */
export interface LogHeader {
  type: 'log.opened';
  version: number;
  id: string;
  cwd: string;
  /** The repository's root, or `cwd`: what "this project" means to the other commands. */
  project: string;
}

/** What a resume needs and no event says. Subscribers never see these. */
export type PrivateRecord =
  | LogHeader
  /** The line before this one was cut short by a crash. */
  | { type: 'log.torn' }
  | { type: 'history.system'; content: string }
  /** `cut` says why a reply ended before the model had finished. */
  | { type: 'history.reply'; message: AssistantMessage; cut?: 'length' | 'repetition' }
  /** Something for the model to know that asks for no reply. */
  | { type: 'history.note'; content: string }
  /** The `--until` command, or none. */
  | { type: 'goal.set'; command?: string }
  | { type: 'compactor.saved'; state: unknown }
  | { type: 'guard.saved'; state: unknown };

export type LogRecord = AgentEvent | (PrivateRecord & { timestamp: number });

export function isEvent(record: LogRecord): record is AgentEvent {
  return !/^(log|history|goal|compactor|guard)\./.test(record.type);
}
