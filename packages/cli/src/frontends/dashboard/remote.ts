import type { AgentCommand, EventBus } from '@longhaul/core';
import { oneLine } from '../../base/printable.js';
import { readCheckpoints } from '../../features/checkpoints/stored.js';
import { follow } from '../../session/follow.js';
import { post } from '../../session/inbox.js';
import { isLive, writerOf } from '../../session/lock.js';
import { nameOf } from '../../session/name.js';
import { taskOf } from '../../session/overview.js';
import type { StoredSession } from '../../session/store.js';
import { markdownReport } from '../report/report.js';
import type { Backend } from './backend.js';
import { Labels } from './labels.js';
import { Menus } from './menus.js';
import { confirmOverwrite, type Restore } from './rewind.js';

/** A killed writer leaves no trace to watch for. */
export const LIVENESS_CHECK_MS = 2000;

const NEEDS_OWN_AGENT: AgentCommand['type'][] = [
  'session.new',
  'session.resume',
  'session.rewind',
  'session.rename',
  'model.set',
  'mode.set',
  'effort.set',
  'goal.set',
  'provider.choose',
  'permissions.review',
];

/** Another process's session: events come from its log, and commands go to its inbox. */
export class Remote implements Backend {
  readonly #menus: Menus;
  readonly #task: string;
  #labels?: Labels;
  #stop?: () => void;
  #wasLive = true;
  /** The undo or redo that was asked for here, until it is answered. */
  #restore?: Restore;

  constructor(
    private readonly session: StoredSession,
    private readonly bus: EventBus,
  ) {
    this.#menus = new Menus(bus);
    this.#task = oneLine(taskOf(session) ?? '', 60);
  }

  async start(): Promise<void> {
    const { session, bus } = this;
    const unfollow = follow(session, (event) => {
      bus.publish(event);
      if (event.type === 'files.restored') this.#insist(event.conflicts).catch(this.#menus.fail);
    });
    const timer = setInterval(() => this.#checkLiveness(), LIVENESS_CHECK_MS);
    this.#labels = new Labels(bus, session, session.header.cwd, this.#task || undefined);
    this.#stop = () => {
      unfollow();
      clearInterval(timer);
    };
    this.#checkLiveness();
  }

  send(command: AgentCommand): void {
    this.#handle(command).catch(this.#menus.fail);
  }

  async close(): Promise<void> {
    this.#stop?.();
    this.#labels?.close();
    this.#menus.dismiss();
  }

  async #handle(command: AgentCommand): Promise<void> {
    const { session } = this;
    const menus = this.#menus;
    switch (command.type) {
      case 'menu.answer':
        return menus.answer(command.id, command.value);
      case 'files.list':
        return this.bus.publish({ type: 'session.updated', files: [] });
      case 'files.diff': {
        const checkpoints = await readCheckpoints(
          { ...session, writer: writerOf(session.dir) },
          process.env,
        );
        return this.bus.publish({ type: 'files.diffed', files: await checkpoints.diffs() });
      }
      case 'session.report':
        return menus.showMarkdown(await markdownReport(session, process.env));
      case 'session.rename':
        return this.#labels?.rename(menus, command.name);
      case 'files.undo':
      case 'files.redo':
        this.#restore = command;
        break;
      case 'run.interrupt': {
        const which = `the run ${session.id}, “${nameOf(session) ?? this.#task}”`;
        if (isLive(session.dir) && !(await confirmEnd(menus, which))) return;
      }
    }
    deliver(session, command, menus);
  }

  async #insist(conflicts: string[]): Promise<void> {
    const command = this.#restore;
    this.#restore = undefined;
    if (command && conflicts.length > 0 && (await confirmOverwrite(this.#menus, conflicts))) {
      this.send({ ...command, force: true });
    }
  }

  #checkLiveness(): void {
    const live = isLive(this.session.dir);
    if (this.#wasLive && !live) {
      this.bus.publish({ type: 'phase.changed', phase: 'idle' });
      this.#menus.tell(
        'info',
        `This run is not live. To go on: longhaul --session ${this.session.id}`,
      );
    }
    this.#wasLive = live;
  }
}

/** Whoever watches may have meant only to stop watching, and hours of work may be under way. */
export function confirmEnd(menus: Menus, which: string): Promise<boolean> {
  return menus.confirm(
    `End ${which}?\nTo stop watching and let the work go on, press Ctrl+C twice.`,
    { no: 'Let it go on', yes: 'End it' },
  );
}

/** Leaves a command in a session's inbox, or says why that is of no use. */
export function deliver(session: StoredSession, command: AgentCommand, menus: Menus): void {
  if (NEEDS_OWN_AGENT.includes(command.type))
    return menus.tell('info', 'That cannot be done from `watch`.');
  const live = isLive(session.dir);
  if (!live && command.type !== 'message.send') return menus.tell('info', 'This run is not live.');
  post(session.dir, command);
  if (!live) menus.tell('info', 'This run is not live. It gets the message when it is resumed.');
}
