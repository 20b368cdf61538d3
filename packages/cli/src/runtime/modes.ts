import type { Mode } from '@longhaul/core';
import type { Feature } from '../agent/feature.js';
import { UsageError } from '../base/errors.js';
import type { Session } from '../session/session.js';
import { Host } from '../workspace/host.js';
import type { Sandbox } from '../workspace/sandbox/sandbox.js';
import type { Workspace } from '../workspace/workspace.js';
import type { AgentOptions } from './api.js';
import type { Setup } from './setup.js';

/** Long enough for the first request to be on its way, and far shorter than a model's answer. */
const WARM_UP_MS = 100;

const NOW_IN: Record<Exclude<Mode, 'yes'>, string> = {
  ask: 'Changes and commands now need permission, and there is no sandbox.',
  'read-only': 'The session is now read-only.',
  auto: 'Work now goes ahead unasked, in a sandbox.',
};

interface Surroundings {
  setup: Setup;
  session: Session;
  workspace: Workspace;
}

export const firstMode = ({ auto, yes }: AgentOptions): Mode =>
  auto ? 'auto' : yes ? 'yes' : 'ask';

/** Why `auto` cannot be chosen here, if it cannot. It takes about 10 ms. */
export async function whyNoAuto({ cwd, env }: Pick<Setup, 'cwd' | 'env'>) {
  const { whyNoSandbox } = await import('../workspace/sandbox/platform.js');
  const problem = await whyNoSandbox({ project: cwd, env });
  return problem && `--auto needs a sandbox. ${problem}`;
}

/** How much the agent does unasked, and with that, where its work takes effect. */
export class Modes implements Feature {
  current: Mode = 'ask';
  /** `--yes`, which holds beside `--auto` too, until the user chooses a mode. */
  yes: boolean;
  #sandbox?: Sandbox;
  #warmUp?: NodeJS.Timeout;

  constructor(
    private readonly around: Surroundings,
    { yes = false }: AgentOptions,
  ) {
    this.yes = yes;
  }

  prompt(): string | undefined {
    if (this.current === 'read-only') return 'This session is read-only: look, and change nothing.';
    if (this.current !== 'auto') return undefined;
    const { write, network } = this.around.setup.config.sandbox;
    const folders = ['the working folder', '$TMPDIR', ...write].join(', ');
    const hosts =
      network === 'all' ? 'any host' : ['servers that you start', ...network].join(', ');
    return `You are in a sandbox. Writable: ${folders}. Reachable: ${hosts}.`;
  }

  /** The caller has made sure that there is a sandbox, if the mode needs one. */
  async enter(mode: Mode): Promise<void> {
    const { setup, session, workspace } = this.around;
    if (mode === 'auto' && !this.#sandbox) {
      const { openSandbox } = await import('./open-sandbox.js');
      // What runs on the host could be written to, and would be a way out.
      await workspace.environment.endProcesses();
      const sandbox = openSandbox(setup, session, workspace.env);
      workspace.environment = this.#sandbox = sandbox;
      this.#warmUp = setTimeout(() => sandbox.warmUp(), WARM_UP_MS).unref();
    } else if (mode !== 'auto' && this.#sandbox) {
      await this.close();
      workspace.environment = new Host();
    }
    this.current = mode;
  }

  /** The user's choice, in a session that is under way. */
  async choose(mode: keyof typeof NOW_IN | undefined): Promise<void> {
    const { setup, session } = this.around;
    if (!mode || !Object.hasOwn(NOW_IN, mode)) {
      throw new UsageError(`A mode is one of ${Object.keys(NOW_IN).join(', ')}.`);
    }
    const problem = mode === 'auto' && !this.#sandbox && (await whyNoAuto(setup));
    if (problem) throw new UsageError(problem);
    const previous = this.current;
    await this.enter(mode);
    this.yes = false;
    session.record({ type: 'session.updated', mode });
    session.notice('info', NOW_IN[mode]);
    if (mode === previous || session.state.history.length < 2) return;
    const ended = [mode, previous].includes('auto') ? ' All background processes have ended.' : '';
    const content = `The user changed the mode. ${NOW_IN[mode]}${ended}`;
    session.record({ type: 'history.note', content });
  }

  /** The user may well run git before the next turn, and long before the sandbox closes. */
  async report() {
    await this.#sandbox?.audit();
    return {};
  }

  async close(): Promise<void> {
    clearTimeout(this.#warmUp);
    await this.#sandbox?.close();
    this.#sandbox = undefined;
  }
}
