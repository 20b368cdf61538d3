import { RunControl, type AgentCommand } from '@longhaul/core';
import { randomUUID } from 'node:crypto';
import { messageOf } from '../base/errors.js';
import type { Session } from '../session/session.js';
import { INTERRUPTED, type Ending } from './ending.js';
import type { CommandHandlers } from './feature.js';
import { Loop, type Exclusively, type LoopSteps, type RunOutcome } from './loop.js';
import type { Questions } from './questions.js';

type Handler = (command: AgentCommand, signal: AbortSignal) => Promise<unknown>;

/** These change nothing, and so do not wait for the step to end. */
const QUERIES: AgentCommand['type'][] = ['files.diff'];

/** Takes commands, from a program or the inbox, and does one thing at a time with a session. */
export class Agent {
  readonly #session: Session;
  #control = new RunControl();
  #run?: Promise<RunOutcome>;
  #busy: Promise<unknown> = Promise.resolve();
  #commandsWaiting = 0;

  constructor(
    private readonly steps: LoopSteps,
    private readonly questions: Questions,
    private readonly handlers: CommandHandlers,
  ) {
    this.#session = steps.session;
  }

  get running(): boolean {
    return this.#run !== undefined;
  }

  /** Neither a run nor a command is under way or waiting. */
  get idle(): boolean {
    return !this.running && this.#commandsWaiting === 0;
  }

  /** Works until there is a reason to end. While a run is under way, this joins it. */
  run(): Promise<RunOutcome> {
    if (this.#run) return this.#run;
    const loop = new Loop(this.steps, this.#control, this.#exclusively);
    // Begun a moment later, so that a listener of its first event finds the agent running.
    this.#run = Promise.resolve().then(async () => {
      const outcome = await loop.run();
      this.#control.resume();
      this.#renewControl();
      this.#session.enter('idle');
      this.#run = undefined;
      this.#session.record({ type: 'run.completed', ...outcome });
      return outcome;
    });
    return this.#run;
  }

  /** `id` makes a message arrive once, however often it is sent. */
  send(command: AgentCommand, id: string = randomUUID()): void {
    const session = this.#session;
    switch (command.type) {
      case 'message.send': {
        const { text, source = 'direct' } = command;
        if (session.state.messageIds.has(id)) return;
        if (source !== 'swarm') this.steps.giveWay.ask();
        return session.record({ type: 'message.queued', id, text, source });
      }
      case 'message.withdraw': {
        const message = session.state.queue.get(command.id);
        return message && session.record({ type: 'message.queued', ...message, withdrawn: true });
      }
      case 'run.pause':
        this.#control.pause();
        this.steps.giveWay.ask();
        return this.#showRest();
      case 'run.unpause':
        this.#control.resume();
        return this.#showRest();
      case 'run.interrupt':
        return this.stop(INTERRUPTED);
      case 'permission.answer':
        return this.questions.answer(command);
      default: {
        const handle = this.handlers[command.type] as Handler | undefined;
        if (!handle) return;
        if (!QUERIES.includes(command.type)) {
          return void this.#betweenSteps(command, handle);
        }
        handle(command, this.#control.signal).catch((error: unknown) => {
          session.show({ type: 'error.occurred', message: messageOf(error) });
        });
      }
    }
  }

  /** Ends the run and any command at once. The agent can then be run again. */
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

  commandsDone(): Promise<unknown> {
    return this.#busy;
  }

  /** Never rejects. */
  #betweenSteps(command: AgentCommand, handle: Handler): Promise<void> {
    const { signal } = this.#control;
    this.#commandsWaiting++;
    this.steps.giveWay.ask();
    return this.#exclusively(async () => {
      try {
        signal.throwIfAborted();
        await handle(command, signal);
      } catch (error) {
        if (signal.aborted) this.#session.notice('warning', `Cancelled ${asTyped(command)}`);
        else this.#session.record({ type: 'error.occurred', message: messageOf(error) });
      }
      this.#commandsWaiting--;
      if (this.#control.paused) this.#session.enter('paused');
      else this.#showRest();
    });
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
    if (!this.running) this.#session.enter(this.#control.paused ? 'paused' : 'idle');
  }
}

/** A command as the user typed it. Each `/command` is one half of its type's name. */
function asTyped(command: AgentCommand): string {
  if (command.type === 'shell.run') return `!${command.command}`;
  const [noun, verb] = command.type.split('.');
  return `/${verb === 'set' ? noun : verb}`;
}
