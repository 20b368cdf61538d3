import type { AgentEvent } from '@longhaul/core';
import type { Session } from '../session/session.js';
import type { ToolContext, ToolOutcome } from '../tools/tool.js';

/** The events of one call: its start, its live output and its result. */
export class CallRecord {
  readonly #call: { step: number; callId: string; tool: string };
  /** How long the tool ran. */
  ms = 0;

  constructor(
    private readonly session: Session,
    callId: string,
    tool: string,
  ) {
    this.#call = { step: session.state.step, callId, tool };
  }

  start(args: unknown): this {
    this.session.enter('executing');
    this.session.record({ type: 'tool.started', ...this.#call, args });
    return this;
  }

  async run(work: (context: ToolContext) => Promise<ToolOutcome>, signal: AbortSignal) {
    const { session } = this;
    const { step, callId } = this.#call;
    const live = session.stream({ type: 'tool.output', step, callId });
    const began = session.clock.now();
    session.enter('executing');
    const outcome = await work({ signal, onOutput: live.write });
    live.end();
    this.ms = session.clock.now() - began;
    return outcome;
  }

  finish(
    { output, summary, isError, denied, diff, images = [] }: ToolOutcome,
    reason: AgentEvent<'tool.failed'>['reason'] | undefined = isError ? 'error' : undefined,
  ): void {
    const result = { ...this.#call, summary, output, durationMs: this.ms };
    if (denied) this.session.count({ denied: 1 });
    if (reason) return this.session.record({ type: 'tool.failed', ...result, reason, denied });
    const stored = images.map((image) => this.session.storeImage(image));
    this.session.record({ type: 'tool.completed', ...result, diff, images: stored[0] && stored });
  }
}
