import type { Mode } from '@longhaul/core';
import type { ModelWindow } from '../agent/context.js';
import type { CommandHandlers } from '../agent/feature.js';
import { EFFORTS } from '../model/providers.js';
import { rememberModel, withModel } from './chosen-model.js';
import { openWindow, type Circumstances } from './model-window.js';
import { connectModels, type Models } from './models.js';
import type { Setup } from './setup.js';

/** The models that a session is on, with their window, and the commands that switch them. */
export class CurrentModel {
  window: ModelWindow;

  constructor(
    private readonly setup: Setup,
    public models: Models,
    private readonly circumstances: Circumstances,
    mode: Mode,
  ) {
    this.window = openWindow(setup, models, { ...circumstances, mode });
  }

  /** For one result, in characters: about a sixth of the window, so that none forces a compaction. */
  get outputLimit(): number {
    return Math.min(40_000, Math.max(2000, 0.6 * this.window.compactor.contextWindow));
  }

  readonly commands: CommandHandlers = {
    'model.set': async ({ model }, signal) => {
      const { session } = this.circumstances;
      const setup = { ...this.setup, config: withModel(this.setup.config, model) };
      const models = await connectModels(setup, signal, session.clock);
      signal.throwIfAborted();
      rememberModel(session, setup.config);
      this.models = models;
      this.window = openWindow(this.setup, models, {
        ...this.circumstances,
        previous: this.window,
      });
      session.notice('info', `Now using ${model}.`);
    },
    'effort.set': async ({ effort }) => {
      const { session } = this.circumstances;
      if (!effort || !EFFORTS.includes(effort)) {
        throw new Error(`The effort is one of ${EFFORTS.join(', ')}.`);
      }
      session.record({ type: 'session.updated', effort });
      session.notice('info', `The effort is now ${effort}.`);
    },
  };
}
