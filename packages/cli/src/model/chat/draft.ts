import { classifyStop } from '../errors/classify.js';
import { CUT, EMPTY, type Fault } from '../errors/fault.js';
import { amountOf, defined, fieldsOf, itemsOf, textOf, type Fields } from '../../base/json.js';
import type { BilledUsage, Listeners } from '../model.js';
import type { Draft, Reading } from '../protocol.js';
import { isWhole, Output } from '../stream/output.js';
import { addFragment, type IndexedCall } from './calls.js';
import { addReasoning, isBound, type ReasoningFields } from './reasoning.js';

const OUTPUT_LIMIT = /^(length|model_length|max_tokens)$/;

export class ChatDraft implements Draft {
  readonly #output: Output;
  readonly #calls: IndexedCall[] = [];
  readonly #reasoningFields: ReasoningFields = {};
  #finish = '';
  #usage: BilledUsage | undefined;
  #begun = false;
  /** The latest chunk was the one that holds only usage, which servers send last. */
  #endsWithUsage = false;

  constructor(private readonly listeners: Listeners = {}) {
    this.#output = new Output(listeners.onDelta);
  }

  get finished(): boolean {
    return this.#finish !== '';
  }

  addWhole(completion: Fields): boolean {
    this.add(completion);
    return Array.isArray(completion.choices);
  }

  add(chunk: Fields): boolean {
    const choice = itemsOf(chunk.choices).find(({ index }) => !index);
    const usage = usageIn(chunk, choice ?? {});
    this.#usage = usage ?? this.#usage;
    this.#endsWithUsage = usage !== undefined && !choice;
    if (!choice) return false;

    const delta = fieldsOf(choice.delta ?? choice.message);
    const reasoning = addReasoning(this.#reasoningFields, delta);
    const text = contentOf(delta);
    const grown = itemsOf(delta.tool_calls).map((fragment) =>
      addFragment(this.#calls, fragment, this.listeners),
    );
    this.#begun = true;
    this.#finish = textOf(choice.finish_reason).toLowerCase() || this.#finish;
    this.#output.addReasoning(reasoning);
    this.#output.addText(text);
    return (reasoning + text).trim() !== '' || grown.includes(true);
  }

  conclude(closed: boolean): Reading | Fault {
    if (!this.#begun) return EMPTY;
    const fault = classifyStop(this.#finish);
    if (fault) return fault;
    if (!this.finished && !this.#looksWhole(closed)) return CUT;

    // Where the model itself ended a call with broken JSON, the call stays, so that it is told.
    const truncated = OUTPUT_LIMIT.test(this.#finish);
    const message = this.#output.finish(truncated ? this.#calls.filter(isWhole) : this.#calls);
    const { reasoning, tagged } = this.#output;
    const fields = this.#reasoningFields;
    if (tagged.trim()) fields.reasoning_content ||= tagged;
    return {
      message: { ...message, ...fields },
      // The signed blocks stay in `reasoning_details`, but need a seal.
      blocks: isBound(fields) ? [] : undefined,
      reasoning,
      truncated,
      miswrittenCall: !message.tool_calls && /^(tool_calls|function_call)$/.test(this.#finish),
      usage: this.#usage,
    };
  }

  /** Some servers never give a finish reason, and some gateways close a cut stream properly. */
  #looksWhole(closed: boolean): boolean {
    const takesNothing = (call: IndexedCall) => this.#endsWithUsage && call.arguments === '';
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

function usageIn(chunk: Fields, choice: Fields): BilledUsage | undefined {
  const usage = fieldsOf(chunk.usage ?? fieldsOf(chunk.x_groq).usage ?? choice.usage);
  const inputTokens = amountOf(usage.prompt_tokens);
  // No prompt is empty: zero is a placeholder, and would throw off the count of the context.
  if (!inputTokens) return undefined;

  const details = fieldsOf(usage.prompt_tokens_details);
  const cached = [
    details.cached_tokens,
    usage.cache_read_input_tokens,
    usage.prompt_cache_hit_tokens,
    usage.cached_tokens,
    fieldsOf(chunk.timings).cache_n,
  ];
  // xAI and Gemini count reasoning in the total alone.
  const beyondPrompt = (amountOf(usage.total_tokens) ?? 0) - inputTokens;
  const written = details.cache_write_tokens ?? usage.cache_creation_input_tokens;
  return {
    inputTokens,
    cachedTokens: Math.min(inputTokens, cached.map(amountOf).find(Boolean) ?? 0),
    outputTokens: Math.max(amountOf(usage.completion_tokens) ?? 0, beyondPrompt),
    ...defined({ cacheWriteTokens: amountOf(written), cost: amountOf(usage.cost) }),
  };
}
