import type { AgentEvent, RunControl, RunReport } from '@longhaul/core';
import { messageOf } from '../base/errors.js';
import type { Session } from '../session/session.js';
import type { Budget } from './budget.js';
import { abandonCalls, type Calls } from './calls.js';
import type { Context } from './context.js';
import { failed, halted, type Ending } from './ending.js';
import type { Feature } from './feature.js';
import type { GiveWay } from './give-way.js';
import type { Guard } from './guard.js';
import { Nudger } from './nudger.js';
import { getReply } from './reply.js';

/** What the loop calls. `runtime/` puts them together, and gives each only what it uses. */
export interface LoopSteps {
  session: Session;
  context: Context;
  calls: Calls;
  guard: Guard;
  budget: Budget;
  giveWay: GiveWay;
  features: Feature[];
}

export type RunOutcome = Omit<AgentEvent<'run.completed'>, 'type' | 'timestamp'>;

/** Keeps the user's commands, such as `/compact`, out of the middle of a step. */
export type Exclusively = <T>(work: () => Promise<T>) => Promise<T>;

/**
 * One run, from a message to its ending. What it does next depends only on the session's state, so
 * a resume after a crash is the same loop entered again.
 */
export class Loop {
  readonly #nudger: Nudger;
  /** When the step began that has no reply yet. It may take several rounds to get one. */
  #stepBegan?: number;

  constructor(
    private readonly steps: LoopSteps,
    private readonly control: RunControl,
    private readonly exclusively: Exclusively,
  ) {
    this.#nudger = new Nudger(steps.session, steps.features);
  }

  /** Never rejects, and always leaves a history that can be resumed. */
  async run(): Promise<RunOutcome> {
    const { session, budget, giveWay } = this.steps;
    const { signal } = this.control;
    budget.begin((ending) => this.control.stop(ending));

    let ending: Ending | undefined;
    try {
      while (!ending) {
        await this.#holdWhilePaused();
        giveWay.beginRound();
        ending = halted(session, signal) ?? (await this.exclusively(() => this.#advance()));
      }
    } catch (error) {
      // A stop may surface as a rejection, from whatever was waiting on the signal.
      ending = halted(session, signal) ?? failed(messageOf(error));
    }
    return this.#finish(ending);
  }

  async #holdWhilePaused(): Promise<void> {
    const { session } = this.steps;
    session.inbox.drain();
    if (!this.control.paused) return;
    session.enter('paused');
    await this.control.gate();
    session.inbox.drain();
  }

  /** One round, and then whatever may turn its ending into a new beginning. */
  async #advance(): Promise<Ending | undefined> {
    let ending = await this.#round();
    if (!ending || this.control.stopped) return undefined;
    ending = await this.#restartIfStuck(ending);
    for (const feature of this.steps.features) {
      if (ending && feature.onEnding) ending = await feature.onEnding(ending);
    }
    return ending;
  }

  /** A step if the model has something to answer, or else a verdict on its stop. */
  async #round(): Promise<Ending | undefined> {
    const { session, budget, features } = this.steps;
    const { signal } = this.control;
    for (const feature of features) {
      const ending = await feature.beforeRound?.({ signal, startAfresh: this.#startAfresh });
      if (ending) return ending;
    }
    await this.#deliverMessages();
    if (signal.aborted) return undefined;

    const { stop } = session.state;
    if (!stop) return budget.exceeded() ?? this.#step();
    const verdict = await this.#nudger.judge(stop, signal);
    // A message that came in the meantime deserves an answer.
    session.inbox.drain();
    return session.state.queue.size > 0 ? undefined : verdict;
  }

  /** The queued messages go first, and then the nudge, unless the user has spoken. */
  async #deliverMessages(): Promise<void> {
    const { session, guard, features } = this.steps;
    for (const message of session.state.queue.values()) {
      if (this.control.stopped) return;
      session.record({ type: 'message.added', ...message });
      if (message.source === 'swarm') continue;
      session.count({ turns: 1 });
      guard.detector.recordUserMessage(message.text);
      this.#nudger.reset();
      for (const feature of features) await feature.afterMessage?.(message, this.control.signal);
    }
    this.#nudger.deliver();
  }

  /** One reply and the calls in it. If it returns before the reply, the next round goes on. */
  async #step(): Promise<Ending | undefined> {
    const { session, context, calls, guard, budget, giveWay } = this.steps;
    const { signal } = this.control;
    const began = (this.#stepBegan ??= this.#beginStep());

    const asking = AbortSignal.any([signal, giveWay.signal]);
    const prompt = await context.prepare(asking).catch((error: unknown) => {
      if (!giveWay.signal.aborted) throw error;
    });
    if (!prompt || 'reason' in prompt) return prompt ?? undefined;
    // A summary takes time and costs tokens: a pause, a message or a limit may have come since.
    session.inbox.drain();
    if (this.control.paused || session.state.queue.size > 0) return undefined;
    const ending = halted(session, signal) ?? budget.exceeded();
    if (ending) return ending;

    const completion = await getReply(session, context.model, guard, { ...prompt, signal: asking });
    if (!completion.ok && asking.aborted) return undefined;
    if (!completion.ok) return context.learnFromFailure(completion.failure);
    const { message, truncated, usage } = completion.reply;
    this.#stepBegan = undefined;
    context.learnFromReply(prompt, usage);
    if (truncated && message.tool_calls) this.#nudger.mentionCut();

    const cutShort = await calls.run(message.tool_calls ?? [], signal);
    const durationMs = session.clock.now() - began;
    session.record({ type: 'step.completed', step: session.state.step, durationMs });
    return cutShort;
  }

  #beginStep(): number {
    const { session, budget } = this.steps;
    const began = session.clock.now();
    session.record({ type: 'step.started', step: session.state.step + 1 });
    session.record({ type: 'progress.updated', ...budget.progress() });
    return began;
  }

  /** Gives a stuck run a fresh context while the budget allows. Any other ending stands. */
  async #restartIfStuck(ending: Ending): Promise<Ending | undefined> {
    const { context, budget } = this.steps;
    const { reason, message, fruitless } = ending;
    if ((reason !== 'loop' && reason !== 'idle') || !budget.spendRestart()) return ending;

    await context.restart(reason, this.control.signal, fruitless);
    this.#nudger.reset(
      `You were stuck, so the session was restarted. This was tried and failed:\n${message}\n` +
        'Go on with the task, by a different approach.',
    );
    return undefined;
  }

  readonly #startAfresh = (): void => {
    this.steps.context.clear();
    this.steps.budget.renewSteps();
    this.#nudger.reset();
  };

  async #finish(ending: Ending): Promise<RunOutcome> {
    const { session, context, guard, budget, features } = this.steps;
    const report: RunReport = { ...budget.end(), filesChanged: [] };
    abandonCalls(session, 'Interrupted: the run ended before this call had a result.');
    // A learnt window in which nothing fits must not outlive the server that taught it.
    context.endRun({ keepLearnt: ending.reason !== 'error' });
    guard.endRun();
    for (const feature of features) {
      try {
        Object.assign(report, await feature.report?.());
      } catch (error) {
        session.notice('warning', `The report is incomplete: ${messageOf(error)}`);
      }
    }

    const { reason, message }: Ending = session.failure ? failed(session.failure) : ending;
    if (reason === 'error') session.record({ type: 'error.occurred', message });
    return { reason, message, answer: ending.answer ?? session.state.stop?.text ?? '', report };
  }
}
