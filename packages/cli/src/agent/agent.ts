import { RunControl, type AgentCommand, type EndReason } from '@longhaul/core';
import { randomUUID } from 'node:crypto';
import { messageOf } from '../base/errors.js';
import { compactNow, runUserCommand, undoTurn } from './chores.js';
import { INTERRUPTED, type Ending } from './ending.js';
import type { Parts } from './parts.js';
import type { Questions } from './questions.js';
import { restart } from './restart.js';
import { Run, type Exclusively } from './run.js';

/** Takes commands, from the dashboard or the inbox, and does one thing at a time with a session. */
export class Agent {
  #control = new RunControl();
  #run?: Promise<EndReason>;
  #busy: Promise<unknown> = Promise.resolve();
  #chores = 0;

  constructor(
    readonly parts: Parts,
    private readonly questions: Questions,
  ) {}

  get running(): boolean {
    return this.#run !== undefined;
  }

  /** Neither a run nor a chore is under way or waiting. */
  get idle(): boolean {
    return !this.running && this.#chores === 0;
  }

  /** Works until there is a reason to end. While a run is under way, this joins it. */
  run(): Promise<EndReason> {
    if (this.#run) return this.#run;
    const { session } = this.parts;
    const run = new Run(this.parts, this.#control, this.#exclusively);
    // Begun a moment later, so that a listener of its first event finds the agent running.
    this.#run = Promise.resolve().then(async () => {
      const completed = await run.complete();
      this.#control.resume();
      this.#renewControl();
      session.enter('idle');
      this.#run = undefined;
      session.record(completed);
      return completed.reason;
    });
    return this.#run;
  }

  /** `id` makes a message arrive once, however often it is sent. */
  send(command: AgentCommand, id: string = randomUUID()): void {
    const { session } = this.parts;
    switch (command.type) {
      case 'message.send': {
        const { text, source = 'direct' } = command;
        if (session.state.messageIds.has(id)) return;
        return session.record({ type: 'message.queued', id, text, source });
      }
      case 'message.withdraw': {
        const message = session.state.queue.get(command.id);
        return message && session.record({ type: 'message.queued', ...message, withdrawn: true });
      }
      case 'run.pause':
        this.#control.pause();
        return this.#showRest();
      case 'run.unpause':
        this.#control.resume();
        return this.#showRest();
      case 'run.interrupt':
        return this.stop(INTERRUPTED);
      case 'permission.answer':
        return this.questions.answer(command.id, {
          choice: command.choice,
          message: command.message,
        });
      case 'context.compact':
        return void this.between((signal) => compactNow(this.parts, command.focus, signal));
      case 'session.restart':
        return void this.between((signal) => restart(this.parts, 'requested', signal));
      case 'files.undo':
        return void this.between(() => undoTurn(this.parts));
      case 'shell.run':
        return void this.between((signal) => runUserCommand(this.parts, command.command, signal));
    }
  }

  /** Does a chore between two steps, or at once while idle or paused. Never rejects. */
  between(chore: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    const { session } = this.parts;
    const { signal } = this.#control;
    this.#chores++;
    return this.#exclusively(async () => {
      try {
        if (!signal.aborted) await chore(signal);
      } catch (error) {
        if (!signal.aborted) session.record({ type: 'error.occurred', message: messageOf(error) });
      }
      this.#chores--;
      if (this.#control.paused) session.enter('paused');
      else this.#showRest();
    });
  }

  /** Ends the run and any chore at once. The agent can then be run again. */
  stop(ending: Ending): void {
    this.#control.stop(ending);
    this.#renewControl();
    this.#showRest();
  }

  /** Resolves once nothing is under way. */
  async settled(): Promise<void> {
    await this.#run;
    await this.#busy;
  }

  readonly #exclusively: Exclusively = (work) => {
    const done = this.#busy.then(work);
    this.#busy = done.catch(() => {});
    return done;
  };

  #renewControl(): void {
    if (this.#control.stopped) this.#control = new RunControl();
  }

  /** A run shows its own phases. */
  #showRest(): void {
    if (!this.running) this.parts.session.enter(this.#control.paused ? 'paused' : 'idle');
  }
}
