import type { Usage } from '@longhaul/core';
import { CUT, type Fault } from '../errors/fault.js';
import { amountOf, fieldsOf, itemsOf, textOf, type Fields } from '../json.js';
import type { ModelRequest, Reply } from '../model.js';
import type { Draft } from '../protocol.js';
import { addFragment, finishCalls, isWhole, type DraftCall } from './calls.js';
import { addReasoning, type ReasoningFields } from './reasoning.js';

const OUTPUT_LIMIT = /^(length|model_length|max_tokens)$/;
const BAD_FINISHES: [RegExp, Fault['cause'], string][] = [
  [/context_window/, 'overflow', 'the prompt exceeds the context window'],
  [/malformed_function_call/, 'bad-call', 'the call was malformed'],
  [/content_filter|sensitive|safety/, 'rejected', 'a content filter stopped the reply'],
  [/error|abort|insufficient_system_resource/, 'transient', 'the server gave up on the reply'],
];

export class ChatDraft implements Draft {
  readonly #onDelta: ModelRequest['onDelta'];
  readonly #calls: DraftCall[] = [];
  readonly #reasoningFields: ReasoningFields = {};
  #text = '';
  #reasoning = '';
  #finish = '';
  #usage: Usage | undefined;
  #begun = false;
  /** The latest chunk was the one that holds only usage, which servers send last. */
  #endsWithUsage = false;

  constructor(onDelta?: ModelRequest['onDelta']) {
    this.#onDelta = onDelta;
  }

  get finished(): boolean {
    return this.#finish !== '';
  }

  addWhole(completion: Fields): boolean {
    this.add(completion);
    return Array.isArray(completion.choices);
  }

  add(chunk: Fields): void {
    const choice = itemsOf(chunk.choices).find(({ index }) => !index);
    const usage = usageIn(chunk, choice ?? {});
    this.#usage = usage ?? this.#usage;
    this.#endsWithUsage = usage !== undefined && !choice;
    if (!choice) return;

    const delta = fieldsOf(choice.delta ?? choice.message);
    const reasoning = addReasoning(this.#reasoningFields, delta);
    const text = contentOf(delta);
    for (const fragment of itemsOf(delta.tool_calls)) addFragment(this.#calls, fragment);
    this.#begun = true;
    this.#reasoning += reasoning;
    this.#text += text;
    this.#finish = textOf(choice.finish_reason).toLowerCase() || this.#finish;
    if (reasoning) this.#onDelta?.('reasoning', reasoning);
    if (text) this.#onDelta?.('text', text);
  }

  conclude(closed: boolean): Reply | Fault {
    if (!this.#begun) return { cause: 'empty', detail: 'the reply was empty' };
    const [, cause, words] = BAD_FINISHES.find(([pattern]) => pattern.test(this.#finish)) ?? [];
    if (cause) return { cause, detail: `${words} (${this.#finish})` };
    if (!this.finished && !this.#looksWhole(closed)) return CUT;

    // Where the model itself ended a call with broken JSON, the call stays, so that it is told.
    const truncated = OUTPUT_LIMIT.test(this.#finish);
    const calls = finishCalls(truncated ? this.#calls.filter(isWhole) : this.#calls);
    const content =
      calls.length > 0
        ? { content: this.#text || null, tool_calls: calls }
        : { content: this.#text };
    return {
      message: { role: 'assistant', ...content, ...this.#reasoningFields },
      reasoning: this.#reasoning,
      truncated,
      usage: this.#usage,
    };
  }

  /** Some servers never give a finish reason, and some gateways close a cut stream properly. */
  #looksWhole(closed: boolean): boolean {
    const takesNothing = (call: DraftCall) => this.#endsWithUsage && call.arguments === '';
    return (
      (closed || this.#endsWithUsage) &&
      this.#calls.every((call) => isWhole(call) || takesNothing(call))
    );
  }
}

function contentOf({ content, refusal }: Fields): string {
  const parts = itemsOf(content).map(({ text }) => textOf(text));
  return textOf(content) + parts.join('') + textOf(refusal);
}

function usageIn(chunk: Fields, choice: Fields): Usage | undefined {
  const usage = fieldsOf(chunk.usage ?? fieldsOf(chunk.x_groq).usage ?? choice.usage);
  const inputTokens = amountOf(usage.prompt_tokens);
  // No prompt is empty: zero is a placeholder, and would throw off the count of the context.
  if (!inputTokens) return undefined;

  const cached = [
    fieldsOf(usage.prompt_tokens_details).cached_tokens,
    usage.prompt_cache_hit_tokens,
    usage.cached_tokens,
    fieldsOf(chunk.timings).cache_n,
  ];
  // xAI and Gemini count reasoning in the total alone.
  const beyondPrompt = (amountOf(usage.total_tokens) ?? 0) - inputTokens;
  const cost = amountOf(usage.cost);
  return {
    inputTokens,
    cachedTokens: Math.min(inputTokens, cached.map(amountOf).find(Boolean) ?? 0),
    outputTokens: Math.max(amountOf(usage.completion_tokens) ?? 0, beyondPrompt),
    ...(cost !== undefined && { cost }),
  };
}
