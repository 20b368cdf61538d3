import type { MessageSource, PermissionChoice } from './events.js';

/** What flows into an agent, as plain JSON. Every outcome comes back as an event. */
export type AgentCommand =
  /** Starts a run, or is queued for the next step of the current one. */
  | { type: 'message.send'; text: string; source?: Exclude<MessageSource, 'nudge'> }
  | { type: 'message.withdraw'; id: string }
  | { type: 'run.pause' }
  | { type: 'run.unpause' }
  | { type: 'run.interrupt' }
  | { type: 'permission.answer'; id: string; choice: PermissionChoice; message?: string }
  /** Without a value, the menu was dismissed. */
  | { type: 'menu.answer'; id: string; value?: string }
  | { type: 'context.compact'; focus?: string }
  | { type: 'session.restart' }
  | { type: 'session.new' }
  /** Without an id, asks for a menu of sessions. */
  | { type: 'session.resume'; id?: string }
  /** Without a model, asks for a menu of models. */
  | { type: 'model.set'; model?: string }
  /** Asks for the rules in force, and a menu of remembered answers to forget. */
  | { type: 'permissions.review' }
  | { type: 'files.list' }
  /** Asks for the session's changes, which come as `files.diffed`. */
  | { type: 'files.diff' }
  /**
   * Takes back the last turn; or returns the files to how step `to` left them, or to how they were
   * when the message with the id `beforeMessage` was added. `force` overwrites the user's changes.
   */
  | { type: 'files.undo'; to?: number; beforeMessage?: string; force?: boolean }
  | { type: 'files.redo'; force?: boolean }
  /** Runs a command of the user's own, shown as a `bash` call. */
  | { type: 'shell.run'; command: string };
