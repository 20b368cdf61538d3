import type { Usage } from '@longhaul/core';
import type { Fault } from '../errors/fault.js';
import { fieldsOf, itemsOf, textOf, type Fields } from '../json.js';
import type { ModelRequest, Reply } from '../model.js';
import { addFragment, finishCalls, isWhole, type DraftCall } from './calls.js';
import { addReasoning, type ReasoningFields } from './reasoning.js';
import { usageIn } from './usage.js';

export const CUT: Fault = { cause: 'transient', detail: 'the reply was cut off' };

const OUTPUT_LIMIT = /^(length|model_length|max_tokens)$/;
const BAD_FINISHES: [RegExp, Fault['cause'], string][] = [
  [/context_window/, 'overflow', 'the prompt exceeds the context window'],
  [/malformed_function_call/, 'bad-call', 'the call was malformed'],
  [/content_filter|sensitive|safety/, 'rejected', 'a content filter stopped the reply'],
  [/error|abort|insufficient_system_resource/, 'transient', 'the server gave up on the reply'],
];

/** A reply as far as it has arrived. */
export class Draft {
  readonly #onDelta: ModelRequest['onDelta'];
  readonly #calls: DraftCall[] = [];
  readonly #kept: ReasoningFields = {};
  #text = '';
  #reasoning = '';
  #finish = '';
  #usage: Usage | undefined;
  #begun = false;
  /** The latest chunk was the one that holds only usage, which servers send last. */
  #tallied = false;

  constructor(onDelta?: ModelRequest['onDelta']) {
    this.#onDelta = onDelta;
  }

  /** The model has stopped writing; at most the usage is still to come. */
  get finished(): boolean {
    return this.#finish !== '';
  }

  /** Takes a chunk of a stream, or a whole completion. */
  add(chunk: Fields): void {
    const choice = itemsOf(chunk.choices).find(({ index }) => !index);
    const usage = usageIn(chunk, choice ?? {});
    this.#usage = usage ?? this.#usage;
    this.#tallied = usage !== undefined && !choice;
    if (!choice) return;

    const delta = fieldsOf(choice.delta ?? choice.message);
    const reasoning = addReasoning(this.#kept, delta);
    const text = contentOf(delta);
    for (const fragment of itemsOf(delta.tool_calls)) addFragment(this.#calls, fragment);
    this.#begun = true;
    this.#reasoning += reasoning;
    this.#text += text;
    this.#finish = textOf(choice.finish_reason).toLowerCase() || this.#finish;
    if (reasoning) this.#onDelta?.('reasoning', reasoning);
    if (text) this.#onDelta?.('text', text);
  }

  /** `closed` says that the server marked the end, as `[DONE]` does. */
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
      message: { role: 'assistant', ...content, ...this.#kept },
      reasoning: this.#reasoning,
      truncated,
      usage: this.#usage,
    };
  }

  /** Some servers never give a finish reason, and some gateways close a cut stream properly. */
  #looksWhole(closed: boolean): boolean {
    const takesNothing = (call: DraftCall) => this.#tallied && call.arguments === '';
    return (
      (closed || this.#tallied) && this.#calls.every((call) => isWhole(call) || takesNothing(call))
    );
  }
}

function contentOf({ content, refusal }: Fields): string {
  const parts = itemsOf(content).map(({ text }) => textOf(text));
  return textOf(content) + parts.join('') + textOf(refusal);
}
