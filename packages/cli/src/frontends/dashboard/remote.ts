import type { AgentCommand, EventBus } from '@longhaul/core';
import { readCheckpoints } from '../../features/checkpoints/stored.js';
import { follow } from '../../session/follow.js';
import { post } from '../../session/inbox.js';
import { writerOf } from '../../session/lock.js';
import type { StoredSession } from '../../session/store.js';
import { messageOf } from '../../base/errors.js';
import type { Backend } from './backend.js';

/** A killed writer leaves no trace to watch for. */
const LIVENESS_CHECK_MS = 2000;

const NEEDS_OWN_AGENT: AgentCommand['type'][] = [
  'session.new',
  'session.resume',
  'model.set',
  'permissions.review',
];

/** Another process's session: events come from its log, and commands go to its inbox. */
export class Remote implements Backend {
  #stop?: () => void;
  #wasLive = true;

  constructor(
    private readonly session: StoredSession,
    private readonly bus: EventBus,
  ) {}

  async start(): Promise<void> {
    const unfollow = follow(this.session, (event) => this.bus.publish(event));
    const timer = setInterval(() => this.#checkLiveness(), LIVENESS_CHECK_MS);
    this.#stop = () => {
      unfollow();
      clearInterval(timer);
    };
    this.#checkLiveness();
  }

  send(command: AgentCommand): void {
    if (command.type === 'files.list') return;
    if (command.type === 'files.diff') return void this.#showDiff();
    if (NEEDS_OWN_AGENT.includes(command.type))
      return this.#tell('That cannot be done from `watch`.');
    const live = this.#isLive();
    if (!live && command.type !== 'message.send') return this.#tell('This run is not live.');
    try {
      post(this.session.dir, command);
      if (!live) this.#tell('This run is not live. It gets the message when it is resumed.');
    } catch (error) {
      this.bus.publish({ type: 'error.occurred', message: messageOf(error) });
    }
  }

  async close(): Promise<void> {
    this.#stop?.();
  }

  async #showDiff(): Promise<void> {
    try {
      const session = { ...this.session, writer: writerOf(this.session.dir) };
      const checkpoints = await readCheckpoints(session, process.env);
      this.bus.publish({ type: 'files.diffed', files: await checkpoints.diffs() });
    } catch (error) {
      this.bus.publish({ type: 'error.occurred', message: messageOf(error) });
    }
  }

  #checkLiveness(): void {
    const live = this.#isLive();
    if (this.#wasLive && !live) {
      this.bus.publish({ type: 'phase.changed', phase: 'idle' });
      this.#tell(`This run is not live. To go on: longhaul --session ${this.session.id}`);
    }
    this.#wasLive = live;
  }

  #isLive(): boolean {
    try {
      return writerOf(this.session.dir) !== undefined;
    } catch {
      return false;
    }
  }

  #tell(message: string): void {
    this.bus.publish({ type: 'notice.raised', level: 'info', message });
  }
}
