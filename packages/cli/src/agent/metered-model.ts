import type { ImageFacts, Usage } from '@longhaul/core';
import { imagesOf } from '../base/messages.js';
import { costOf } from '../model/cost.js';
import type { BilledUsage, Completion, Model, ModelRequest, Price } from '../model/model.js';
import type { Session } from '../session/session.js';
import type { GiveWay } from './give-way.js';

export type Request = Omit<
  ModelRequest,
  'patienceMs' | 'unproven' | 'effort' | 'cacheKey' | 'onWarning'
>;

/** About what a screenshot costs. */
const IMAGE_TOKENS = 1500;

/** A model on a session's account: its tokens and cost are counted, and its retries published. */
export class MeteredModel {
  constructor(
    private readonly model: Model,
    private readonly session: Session,
    private readonly terms: { price?: Price; patienceMs: number; giveWay: GiveWay },
  ) {}

  get name(): string {
    return this.model.name;
  }

  get toolChoiceMissesCache(): boolean {
    return this.model.toolChoiceMissesCache ?? false;
  }

  noteInPlaceOf(image: ImageFacts): string | undefined {
    return this.model.noteInPlaceOf?.(image);
  }

  async complete(request: Request): Promise<Completion> {
    const { session, terms } = this;
    const { step, counters, effort } = session.state;
    let streamed = 0;

    const completion = await this.model.complete({
      ...request,
      effort,
      cacheKey: session.stored.id,
      patienceMs: terms.patienceMs,
      unproven: counters.steps === 0,
      onDelta(channel, text) {
        streamed += text.length;
        terms.giveWay.retrying = false;
        request.onDelta?.(channel, text);
      },
      onRetry(retry) {
        session.record({ type: 'request.retried', step, ...retry });
        request.onRetry?.(retry);
        // With no wait, the request has only changed its form.
        terms.giveWay.retrying = retry.delayMs > 0;
      },
      onWarning: (message) => session.notice('warning', message),
    });
    terms.giveWay.retrying = false;

    // A reply that we cut off, or that came with no figures, was paid for all the same.
    if (completion.ok) {
      const { usage, message, reasoning } = completion.reply;
      this.#charge(usage ?? estimate(request, charactersOf(message) + reasoning.length));
    } else if (streamed > 0) this.#charge(estimate(request, streamed));
    return completion;
  }

  #charge(billed: BilledUsage): void {
    const { price } = this.terms;
    const { cacheWriteTokens, cost = price && costOf(billed, price), ...usage } = billed;
    this.session.count({ ...usage, cost });
  }
}

function estimate({ messages, tools }: Request, outputCharacters: number): Usage {
  const tokens = (characters: number) => Math.ceil(characters / 4);
  const images = messages.flatMap(({ content }) => imagesOf(content)).length;
  const inputTokens = tokens(charactersOf([messages, tools])) + images * IMAGE_TOKENS;
  return { inputTokens, cachedTokens: 0, outputTokens: tokens(outputCharacters) };
}

/** Without images, and without the copy of a reply that is kept for its signatures. */
function charactersOf(value: object): number {
  return JSON.stringify(value, (key, field: unknown) =>
    key === 'image_url' || key === 'native' ? undefined : field,
  ).length;
}
