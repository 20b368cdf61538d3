import type {
  PermissionAnswer,
  PermissionPromptHandler,
  PermissionRequest,
} from '@longhaul/loopguard';
import { randomUUID } from 'node:crypto';
import type { Session } from '../session/session.js';
import type { Toolbox } from '../tools/toolbox.js';

interface Options {
  /** `--yes`: permissions are granted unasked. Questions about loops are still put. */
  yes: boolean;
  /** Asks on this terminal too. The first answer counts. */
  terminal?: PermissionPromptHandler;
}

/** Publishes the guard's questions, and waits for a `permission.answer` command from anywhere. */
export class Questions implements PermissionPromptHandler {
  #open?: { id: string; settle: (answer: PermissionAnswer) => void };

  constructor(
    private readonly session: Session,
    private readonly tools: Toolbox,
    private readonly options: Options,
  ) {}

  async prompt(request: PermissionRequest, { signal }: { signal?: AbortSignal } = {}) {
    const { session, options } = this;
    const { call, ...question } = request;
    if (options.yes && request.kind === 'permission') return { choice: 'allow' } as const;

    const diff = await this.tools.get(call.tool)?.preview?.(call.args);
    const id = randomUUID();
    const over = new AbortController();
    const answered = new Promise<PermissionAnswer>((settle) => {
      this.#open = { id, settle };
      if (signal?.aborted) settle({ choice: 'deny' });
      signal?.addEventListener('abort', () => settle({ choice: 'deny' }), { signal: over.signal });
    });

    const { step, openCalls } = session.state;
    const about = { step, callId: openCalls[0]?.id ?? '', tool: call.tool, args: call.args, diff };
    session.enter('waiting');
    session.record({ type: 'permission.requested', id, ...about, ...question });
    const typed = options.terminal?.prompt(request, { signal: over.signal });
    const answer = await Promise.race(typed ? [answered, typed] : [answered]);
    over.abort();
    this.#open = undefined;
    session.record({ type: 'permission.answered', id, ...answer });
    return answer;
  }

  /** An answer to a question that is no longer open is dropped. */
  answer(id: string, answer: PermissionAnswer): void {
    if (this.#open?.id === id) this.#open.settle(answer);
  }
}
