import type { Usage } from '@longhaul/core';
import type { Completion, Model, ModelRequest, Price } from '../model/model.js';
import type { Session } from '../session/session.js';

export type Request = Omit<ModelRequest, 'patienceMs' | 'unproven'>;

/** A model on a session's account: its tokens and cost are counted, and its retries published. */
export class MeteredModel {
  constructor(
    private readonly model: Model,
    private readonly session: Session,
    private readonly terms: { price?: Price; patienceMs: number },
  ) {}

  async complete(request: Request): Promise<Completion> {
    const { session, terms } = this;
    const { step, counters } = session.state;
    let streamed = 0;

    const completion = await this.model.complete({
      ...request,
      patienceMs: terms.patienceMs,
      unproven: counters.steps === 0,
      onDelta(channel, text) {
        streamed += text.length;
        request.onDelta?.(channel, text);
      },
      onRetry(retry) {
        session.record({ type: 'request.retried', step, ...retry });
        request.onRetry?.(retry);
      },
    });

    // A reply that we cut off, or that came with no figures, was paid for all the same.
    if (completion.ok) {
      const { usage, message, reasoning } = completion.reply;
      this.#charge(usage ?? estimate(request, JSON.stringify(message).length + reasoning.length));
    } else if (streamed > 0) this.#charge(estimate(request, streamed));
    return completion;
  }

  #charge(usage: Usage): void {
    const { price } = this.terms;
    this.session.count({ ...usage, cost: usage.cost ?? (price && costOf(usage, price)) });
  }
}

function estimate({ messages, tools }: Request, outputCharacters: number): Usage {
  const tokens = (characters: number) => Math.ceil(characters / 4);
  const inputTokens = tokens(JSON.stringify([messages, tools]).length);
  return { inputTokens, cachedTokens: 0, outputTokens: tokens(outputCharacters) };
}

function costOf({ inputTokens, cachedTokens, outputTokens }: Usage, price: Price): number {
  const { input, output, cachedInput = input } = price;
  const fresh = inputTokens - cachedTokens;
  return (fresh * input + cachedTokens * cachedInput + outputTokens * output) / 1e6;
}
