import { join } from 'node:path';
import { PassThrough, type Duplex } from 'node:stream';
import { messageOf } from '../../base/errors.js';
import {
  finished,
  type Command,
  type Environment,
  type Process,
  type Verdict,
} from '../environment.js';
import { withoutRepository } from '../git.js';
import { Host } from '../host.js';
import { isWithin, statusOf, type Bounds } from './bounds.js';
import { watchMounts, type MountWatch } from './bubblewrap.js';
import { forwardedPorts, refusalOf } from './network.js';
import { confinement, findProgram } from './platform.js';
import { boundsOf, type Policy } from './policy.js';
import { explainRefusals, refusalOfPath } from './refusals.js';
import { gitConfig, passOverHidden, protectConfigured, type GitConfig } from './repository.js';
import { ResidentLink, type Errand, type Streams } from './resident-link.js';
import { makeScratch, type Scratch } from './scratch.js';
import { StandIn } from './stand-in/stand-in.js';
import { deniedBy, survey, whyNotByName } from './survey.js';
import { disarm, restoreWatched } from './tampering.js';
import { publicNpmrc, variablesInside } from './variables.js';

const WATCH_MS = 500;
const MAX_NOTES = 5;
/** File systems stamp a change with a clock that is coarser than ours. */
const CLOCK_SLACK_MS = 20;

interface SandboxOptions extends Policy {
  /** Connects to a host that the policy allows. */
  connect(host: string, port: number): Promise<Duplex>;
  /** Tells the user what the sandbox refused, or did by itself. */
  tell(message: string): void;
}

/** One life of the sandbox. There is a second only if the first was killed or fell out of date. */
interface Life {
  link: ResidentLink;
  bounds: Bounds;
  proxyPort: number;
  mounts: MountWatch;
  isEnding?: true;
}

/** Runs commands within a policy's bounds. It sets nothing up until something needs it. */
export class Sandbox implements Environment {
  readonly #host = new Host();
  readonly #git: GitConfig;
  /** What the user has been told, and the model not yet. */
  readonly #news = new Set<string>();
  #ground: { scratch: Scratch; bounds: Bounds; standIn?: StandIn } | undefined;
  #life: Promise<Life> | undefined;
  #current: Life | undefined;
  /** Settles when the last life has been cleared up after. */
  #cleared: Promise<void> = Promise.resolve();
  /** When the first command since the last `audit` started. */
  #unauditedSince: number | undefined;

  constructor(private readonly options: SandboxOptions) {
    this.#git = gitConfig(findProgram('git', options), options.env);
  }

  /** Sets the sandbox up ahead of the first command. A failure is left for that command. */
  warmUp(): void {
    this.#live().catch(() => {});
  }

  spawn(command: Command): Process {
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    const streams: Streams = {
      stdin: command.input ? new PassThrough() : undefined,
      stdout,
      stderr,
    };
    streams.stdin?.on('error', () => {});
    const remote = this.#start(command, streams);
    remote.catch(() => [stdout.end(), stderr.end(), streams.stdin?.resume()]);
    // The sandbox itself never keeps Longhaul from exiting, and a command in it does.
    const hold = setInterval(() => {}, 2 ** 30);
    const child: Process = {
      stdin: streams.stdin,
      stdout,
      stderr,
      exited: remote.then(({ exited }) => exited).finally(() => this.#restore()),
      settle: () => remote.then(({ life }) => this.#publish(life)),
      stop: () =>
        remote.then(
          ({ stop }) => stop(),
          () => {},
        ),
      unref: () => void hold.unref(),
    };
    void finished(child)
      .catch(() => {})
      .finally(() => clearInterval(hold));
    return child;
  }

  mayRead(path: string): Verdict {
    const rule = this.options.denied.by('read', path);
    return this.#announce(
      path,
      rule ? refused(deniedBy(rule)) : this.#bounds.verdict(path, 'read'),
    );
  }

  mayWrite(path: string): Verdict {
    const verdict = this.#bounds.verdict(path, 'write');
    const reason = verdict.allowed && whyNotByName(path, this.options);
    return this.#announce(path, reason ? refused(reason) : verdict);
  }

  isOutOfReach(path: string): boolean {
    return !this.#bounds.isWritable(path);
  }

  notesOn(output: string): string[] {
    const refusals = explainRefusals(output, this.#bounds, this.options.cwd);
    for (const refusal of refusals) this.options.tell(refusal);
    const notes = [...this.#news];
    this.#news.clear();
    return [...notes, ...refusals];
  }

  hostPath(path: string): string {
    const rule = this.#bounds.ruleFor(path);
    if (rule.source) return rule.source + path.slice(rule.path.length);
    const [, entry, rest = ''] = /^\/tmp(\/[^/]+|$)(.*)/s.exec(path) ?? [];
    if (entry === undefined || rule.path !== '/tmp') return path;
    const own = join(this.#prepared.scratch.path, 'tmp', entry);
    // What only the host has is refused, rather than quietly taken for another file.
    return statusOf(own) || !statusOf(`/tmp${entry}`) ? own + rest : path;
  }

  isTemporary(path: string): boolean {
    return isWithin(this.#prepared.scratch.path, path);
  }

  /** Looks through what commands have left for anything that would take effect outside the sandbox. */
  async audit(): Promise<void> {
    const since = this.#unauditedSince;
    if (since === undefined) return;
    this.#restore();
    await disarm(this.#bounds, this.#git, since - CLOCK_SLACK_MS).then(
      (reports) => reports.forEach((report) => this.#tell(report)),
      (error) =>
        this.options.tell(`New git repositories could not be checked: ${messageOf(error)}`),
    );
  }

  async endProcesses(): Promise<void> {
    const life = await this.#life?.catch(() => undefined);
    if (life) await this.#passOverHidden(life, false).then(() => this.#publish(life));
    await (life ? this.#end(life, life.link.close()) : this.#cleared);
  }

  /** Ends all processes, and removes the temporary folder. */
  async close(): Promise<void> {
    await this.endProcesses();
    await Promise.all([this.#ground?.scratch.remove(), this.#ground?.standIn?.close()]);
    this.#ground = this.#current = undefined;
  }

  get #prepared() {
    if (this.#ground) return this.#ground;
    const { options } = this;
    const scratch = makeScratch(publicNpmrc(options.home));
    const bounds = boundsOf(options, scratch.path, options.tell);
    protectConfigured(bounds, options.project, options.home, this.#git);
    return (this.#ground = { scratch, bounds, standIn: StandIn.in(bounds, options) });
  }

  get #bounds(): Bounds {
    return (this.#current ?? this.#prepared).bounds;
  }

  async #start(command: Command, streams: Streams) {
    let life = await this.#live();
    const outdated = await this.#prepared.standIn?.whyOutdated();
    this.#endFor(outdated ?? replaced(life.mounts.lost() ?? life.mounts.stale()), life);
    if (life.isEnding) life = await this.#live();
    this.#unauditedSince ??= Date.now();
    const env = this.#variables(command.env, life);
    const { exited, stop } = life.link.start({ ...command, env }, streams);
    return { exited: exited.finally(() => this.#publish(life)), stop, life };
  }

  /** What a life that has ended or lost a mount left unpublished, the next one publishes. */
  async #publish(life: Life, isLastTry = true): Promise<void> {
    if (life.isEnding) return;
    const isSound = () => !life.isEnding && !life.mounts.stale();
    try {
      const strays = await this.#prepared.standIn?.publish(
        async (argv, errand) => (await this.#errand(life, argv, errand)) && isSound(),
      );
      if (!strays?.length) return;
      this.#tell(
        `Only the worktree's own branch leaves the sandbox. This is not kept: ${strays.join(', ')}.`,
      );
    } catch (error) {
      if (!isLastTry || !isSound()) return;
      this.#tell(`Git's latest changes are not in the user's repository. ${messageOf(error)}`);
    }
  }

  #errand(life: Life, argv: string[], errand?: Errand): Promise<boolean> {
    const { project: cwd, env } = this.options;
    return life.link.run({ argv, cwd, env: this.#variables(withoutRepository(env), life) }, errand);
  }

  #variables(env: NodeJS.ProcessEnv, life: Life): NodeJS.ProcessEnv {
    return variablesInside(env, this.options, { ...life, scratch: this.#prepared.scratch.path });
  }

  /** It leaves a mark in the index, which is why the user's own checkout has to do without. */
  async #passOverHidden(life: Life, passes: boolean): Promise<void> {
    const { project, standIn } = this.options;
    const argv = standIn && passOverHidden(life.bounds, project, passes);
    if (argv) await this.#errand(life, argv);
  }

  #live(): Promise<Life> {
    return (this.#life ??= this.#begin().catch((error) => {
      this.#life = undefined;
      throw new Error(`The sandbox did not start, so nothing was run: ${messageOf(error)}`);
    }));
  }

  async #begin(): Promise<Life> {
    const { options } = this;
    await this.#cleared;
    const scratch = this.#prepared.scratch.path;
    const bounds = await survey(this.#prepared.bounds, options, this.#git);
    await this.#prepared.standIn?.renew();
    const mounts = watchMounts(bounds);
    const link = new ResidentLink({
      host: this.#host,
      confinement: confinement(bounds, scratch, options),
      scratch,
      forwarded: forwardedPorts(options.network),
      dial: (host, port) => this.#dial(host, port),
    });
    const life = (this.#current = { link, bounds, mounts, proxyPort: await link.ready });
    const watch = setInterval(() => {
      this.#restore();
      this.#endFor(replaced(mounts.lost()), life);
      // A long command may be killed, and what git has done in it by then must not stay hidden.
      const isInUse = this.#unauditedSince !== undefined;
      if (isInUse && this.#prepared.standIn?.hasChanged()) void this.#publish(life, false);
    }, WATCH_MS).unref();
    void link.ended.then(() => {
      clearInterval(watch);
      void this.#end(life, link.close(), 'a command killed its first process');
    });
    await this.#prepared.standIn?.unlock(this.#errand.bind(this, life));
    await this.#passOverHidden(life, true);
    await this.#publish(life);
    return life;
  }

  #endFor(cause: string | undefined, life: Life): void {
    if (cause) void this.#end(life, life.link.kill(), cause);
  }

  #end(life: Life, ending: Promise<void>, cause?: string): Promise<void> {
    if (life.isEnding) return this.#cleared;
    life.isEnding = true;
    this.#life = undefined;
    if (cause && this.#unauditedSince !== undefined) {
      this.#tell(`The sandbox starts anew, because ${cause}. All that ran in it has ended.`);
    }
    return (this.#cleared = ending.then(async () => {
      await this.audit();
      this.#unauditedSince = undefined;
    }));
  }

  #restore(): void {
    if (!this.#current || this.#unauditedSince === undefined) return;
    try {
      restoreWatched(this.#current.bounds).forEach((report) => this.#tell(report));
    } catch (error) {
      this.options.tell(`A file of git's could not be put back: ${messageOf(error)}`);
    }
  }

  #announce(path: string, verdict: Verdict): Verdict {
    if (!verdict.allowed) this.options.tell(refusalOfPath(path, verdict.reason));
    return verdict;
  }

  #tell(message: string): void {
    this.options.tell(message);
    if (this.#news.size < MAX_NOTES) this.#news.add(message);
  }

  async #dial(host: string, port: number): Promise<Duplex> {
    if (!/^[\w.:-]{1,253}$/.test(host)) throw new Error('That is not the name of a host.');
    const refusal = refusalOf(this.options.network, host, port);
    if (!refusal) return this.options.connect(host, port);
    this.#tell(refusal);
    throw new Error(refusal);
  }
}

const replaced = (path: string | undefined) => path && `${path} was replaced from outside`;
const refused = (reason: string): Verdict => ({ allowed: false, reason });
