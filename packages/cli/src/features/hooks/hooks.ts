import type { AgentEvent } from '@longhaul/core';
import type { Feature, FinishedCall } from '../../agent/feature.js';
import { parseDuration } from '../../base/duration.js';
import { messageOf } from '../../base/errors.js';
import { projectRoot } from '../../base/project.js';
import type { Session } from '../../session/session.js';
import { withoutProjectPrograms } from '../../workspace/git.js';
import { Host } from '../../workspace/host.js';
import { Runner } from '../../workspace/runner.js';
import type { Workspace } from '../../workspace/workspace.js';
import { filesNamedIn } from './named-files.js';

const DEFAULT_TIMEOUT = '60s';

/** Named as in the config. */
interface HookSettings {
  after_edit?: string;
  on_wait?: string;
  on_end?: string;
  timeout?: string;
}

interface Options {
  session: Session;
  workspace: Workspace;
  /** The user's own checkout, in which `on_wait` and `on_end` run. */
  configFolder: string;
}

/** The user's commands for moments of a run. One that fails or hangs is reported, and no more. */
export class Hooks implements Feature {
  /** Of their own, so that the end of the agent's processes is not the end of a hook. */
  readonly #host = new Host();
  #running: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly hooks: HookSettings,
    private readonly options: Options,
  ) {}

  async beforeRound(): Promise<undefined> {
    const { session } = this.options;
    if (!session.state.latest('hooks.saved') && session.state.mode === 'auto') this.#acceptFiles();
  }

  async afterCall({ tool, args, outcome }: FinishedCall, signal: AbortSignal) {
    const { session, workspace } = this.options;
    const command = this.hooks.after_edit;
    if (!command || tool.access !== 'write' || outcome.isError) return undefined;
    const event = {
      type: 'tool.completed',
      timestamp: session.clock.now(),
      tool: tool.definition.function.name,
      files: tool.files?.(args).map((path) => workspace.nameOf(path)) ?? [],
      diff: outcome.diff,
    };
    const failure = await this.#run(
      new Runner(workspace.cwd, workspace),
      'after_edit',
      event,
      signal,
    );
    if (!failure || signal.aborted) return undefined;
    // A linter's complaint is for the model, and the user hears only that there was one.
    session.notice('info', failure.split('\n')[0]?.replace(/:$/, '.') ?? '');
    return workspace.fit(`The change was made, and then \`${command}\` was run. ${failure}`);
  }

  onEvent(event: AgentEvent): void {
    if (event.type === 'permission.requested') this.#tell('on_wait', event);
    if (event.type === 'run.completed') this.#tell('on_end', event);
  }

  async close(): Promise<void> {
    await this.#running;
    await this.#host.endProcesses();
  }

  /** These run outside any sandbox, as they are there to reach the user. Nothing waits for them. */
  #tell(name: 'on_wait' | 'on_end', event: AgentEvent): void {
    const { session, workspace, configFolder } = this.options;
    if (!this.hooks[name]) return;
    this.#running = this.#running.then(async () => {
      const accepted = session.state.latest('hooks.saved')?.files;
      const [changed] = Object.entries(accepted ? this.#files() : {}).filter(
        ([path, content]) => path in (accepted ?? {}) && accepted?.[path] !== content,
      );
      if (changed) {
        const risk = `${changed[0]} has changed during this session, and the hook would run outside the sandbox`;
        return session.notice('warning', `The ${name} hook was not run: ${risk}.`);
      }
      const env = accepted
        ? withoutProjectPrograms(workspace.env, projectRoot(workspace.cwd))
        : workspace.env;
      const failure = await this.#run(
        new Runner(configFolder, { environment: this.#host, env }),
        name,
        event,
      );
      if (failure) session.notice('warning', failure);
      // A hook may write to a file that it names.
      if (accepted) this.#acceptFiles();
    });
  }

  /** Gives what went wrong, if anything did. */
  async #run(runner: Runner, name: keyof HookSettings, event: object, signal?: AbortSignal) {
    const { session, workspace } = this.options;
    const json = JSON.stringify({ ...event, session: session.stored.id, cwd: workspace.cwd });
    return runner
      .script(this.hooks[name] ?? '', {
        input: `${session.redact(json)}\n`,
        limitMs: parseDuration(this.hooks.timeout ?? DEFAULT_TIMEOUT),
        as: `The ${name} hook`,
        signal,
      })
      .then(() => undefined, messageOf);
  }

  #files(): Record<string, string> {
    const { workspace, configFolder } = this.options;
    const { on_wait = '', on_end = '' } = this.hooks;
    return filesNamedIn(`${on_wait} ${on_end}`, configFolder, projectRoot(workspace.cwd));
  }

  #acceptFiles(): void {
    this.options.session.record({ type: 'hooks.saved', files: this.#files() });
  }
}
