import type { AgentEvent } from '@longhaul/core';
import type {
  PermissionAnswer,
  PermissionPromptHandler,
  PermissionRequest,
} from '@longhaul/loopguard';
import { randomUUID } from 'node:crypto';
import type { Session } from '../session/session.js';
import type { Toolbox } from '../tools/toolbox.js';
import type { GuardedCall } from './guard.js';

type PermissionReply = Omit<AgentEvent<'permission.answered'>, 'type' | 'timestamp'>;

/** Publishes the guard's questions, and waits for a `permission.answer` command from anywhere. */
export class Questions implements PermissionPromptHandler {
  #open?: { id: string; settle: (reply: PermissionReply) => void };

  constructor(
    private readonly session: Session,
    private readonly tools: Toolbox,
  ) {}

  async prompt(
    request: PermissionRequest,
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<PermissionAnswer> {
    const { session } = this;
    const { call, ...question } = request;
    const diff = await this.tools.get(call.tool)?.preview?.(call.args);
    const id = randomUUID();
    const answered = new Promise<PermissionReply>((settle) => (this.#open = { id, settle }));
    const deny = () => this.answer({ id, choice: 'deny' });
    if (signal?.aborted) deny();
    signal?.addEventListener('abort', deny);

    const { id: callId = '', tool, args }: GuardedCall = call;
    const about = { step: session.state.step, callId, tool, args, diff };
    session.enter('waiting');
    session.record({ type: 'permission.requested', id, ...about, ...question });
    const answer = await answered;
    signal?.removeEventListener('abort', deny);
    this.#open = undefined;
    session.record({ type: 'permission.answered', ...answer });
    return { ...answer, scope: answer.scope && 'session' };
  }

  /** An answer to a question that is no longer open is dropped. */
  answer({ id, choice, message, scope }: PermissionReply): void {
    if (this.#open?.id === id) this.#open.settle({ id, choice, message, scope });
  }
}
