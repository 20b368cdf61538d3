import type { Effort, MessageSource, Mode, PermissionReply } from './events.js';

/** What flows into an agent, as plain JSON. Every outcome comes back as an event. */
export type AgentCommand =
  /** Starts a run, or is queued for the next step of the current one. */
  | { type: 'message.send'; text: string; source?: Exclude<MessageSource, 'nudge'> }
  | { type: 'message.withdraw'; id: string }
  | { type: 'run.pause' }
  | { type: 'run.unpause' }
  | { type: 'run.interrupt' }
  | ({ type: 'permission.answer' } & PermissionReply)
  /** Without a value, the menu was dismissed. */
  | { type: 'menu.answer'; id: string; value?: string }
  /** Sets the command that must pass before a run is done. Without one, there is none. */
  | { type: 'goal.set'; command?: string }
  | { type: 'context.compact'; focus?: string }
  | { type: 'session.restart' }
  | { type: 'session.new' }
  /** Without an id, asks for a menu of sessions. */
  | { type: 'session.resume'; id?: string }
  /** Asks for a menu of earlier messages, and goes on from the chosen one in a new session. */
  | { type: 'session.rewind' }
  /** Without a name, asks for one. */
  | { type: 'session.rename'; name?: string }
  /** Asks for the session's report, which comes as a notice. */
  | { type: 'session.report' }
  /** Asks for menus of providers and their models. */
  | { type: 'provider.choose' }
  /** Without a model, asks for a menu of models. */
  | { type: 'model.set'; model?: string }
  /** Takes effect between steps. Without an effort, asks for a menu of them. */
  | { type: 'effort.set'; effort?: Effort }
  /** Takes effect between steps. Without a mode, asks for a menu of those that this machine has. */
  | { type: 'mode.set'; mode?: Exclude<Mode, 'yes'> }
  /** Asks for the rules in force, and a menu of remembered answers to forget. */
  | { type: 'permissions.review' }
  /** Asks for the project's files or, given the start of a path, for those that it could be. */
  | { type: 'files.list'; prefix?: string }
  /** Asks for the session's changes, which come as `files.diffed`. */
  | { type: 'files.diff' }
  /**
   * Takes back the last turn; or returns the files to how step `to` left them, or to how they were
   * when the message with the id `beforeMessage` was added. `force` overwrites the user's changes.
   */
  | { type: 'files.undo'; to?: number; beforeMessage?: string; force?: boolean }
  | { type: 'files.redo'; force?: boolean }
  /** Runs one of the commands in `commands.listed`. */
  | { type: 'command.run'; name: string; arguments: string }
  /** Shows one of the runs in `runs.listed`, from its `session.created` on; with no id, none. */
  | { type: 'runs.open'; id?: string }
  /** Passes a command to runs in `runs.listed`. */
  | { type: 'runs.send'; ids: string[]; command: AgentCommand }
  /** Runs a command of the user's own, shown as a `bash` call. If `private`, no model is told. */
  | { type: 'shell.run'; command: string; private?: boolean };
