import { classifyStop } from '../errors/classify.js';
import { CUT, EMPTY, type Fault } from '../errors/fault.js';
import { amountOf, defined, fieldsOf, itemsOf, textOf, type Fields } from '../../base/json.js';
import type { BilledUsage, Listeners } from '../model.js';
import type { Draft, Reading } from '../protocol.js';
import { isWhole, Output, type DraftCall } from '../stream/output.js';

/**
 * Deltas are only for show: the reply is made of whole items. Nothing is matched by an item's id,
 * which some gateways change from one event to the next.
 */
export class ResponsesDraft implements Draft {
  readonly #outputLimit: number;
  readonly #shown: Output;
  readonly #done: { index: number; item: Fields }[] = [];
  #response: Fields | undefined;
  #begun = false;
  /** The name of each item that has begun, by its index. */
  readonly #names = new Map<number, string>();

  constructor(
    private readonly listeners: Listeners = {},
    outputLimit = Infinity,
  ) {
    this.#outputLimit = outputLimit;
    this.#shown = new Output(listeners.onDelta);
  }

  get finished(): boolean {
    return this.#response !== undefined;
  }

  get closed(): boolean {
    return this.finished;
  }

  addWhole(body: Fields): boolean {
    this.#response = body;
    return Array.isArray(body.output);
  }

  add(event: Fields): boolean {
    const [, type = ''] = /^response\.(.*)/.exec(textOf(event.type)) ?? [];
    const delta = textOf(event.delta);
    const index = amountOf(event.output_index) ?? 0;
    this.#begun ||= type !== '';
    if (/^(output_text|refusal)\.delta/.test(type)) this.#shown.addText(delta);
    else if (/^reasoning.*\.delta/.test(type)) this.#shown.addReasoning(delta);
    else if (type === 'reasoning_summary_part.added' && this.#shown.reasoning)
      this.#shown.addReasoning('\n\n');
    else if (type === 'output_item.added')
      this.#names.set(index, textOf(fieldsOf(event.item).name));
    else if (type === 'function_call_arguments.delta')
      this.listeners.onCallDelta?.(index, this.#names.get(index) ?? '', delta);
    else if (type === 'output_item.done') {
      this.#done.push({ index, item: fieldsOf(event.item) });
    } else if (/^(completed|incomplete|failed)$/.test(type)) {
      this.#response = { status: type, ...fieldsOf(event.response) };
    }
    return delta.trim() !== '' || /\.(added|done)$/.test(type);
  }

  conclude(): Reading | Fault {
    const response = this.#response;
    if (!response) return this.#begun ? CUT : EMPTY;
    const fault = classifyStop(
      textOf(fieldsOf(response.incomplete_details).reason ?? response.status),
    );
    if (fault) return fault;

    const usage = usageIn(response);
    // llama.cpp calls a reply completed even if the limit cut it off.
    const truncated =
      response.status === 'incomplete' || (usage?.outputTokens ?? 0) >= this.#outputLimit;
    const isCutCall = (item: Fields) =>
      callIn(item).some((call) => item.status === 'incomplete' || (truncated && !isWhole(call)));
    const items = this.#items(itemsOf(response.output)).filter((item) => !isCutCall(item));

    const shown = this.#shown;
    shown.finish([]);
    const output = new Output(shown.text || shown.reasoning ? undefined : this.listeners.onDelta);
    const ofType = (wanted: string) => items.filter(({ type }) => type === wanted);
    const thoughts = ofType('reasoning').flatMap(({ summary, content }) =>
      itemsOf(summary).length > 0 ? wordsIn(summary) : wordsIn(content),
    );
    output.addReasoning(thoughts.join('\n\n'));
    const said = ofType('message');
    output.addText(said.flatMap(({ content }) => wordsIn(content)).join(''));
    const message = output.finish(items.flatMap(callIn));
    return {
      message,
      blocks: echoOf(items),
      reasoning: output.reasoning || shown.reasoning,
      truncated,
      isCommentary: said.length > 0 && said.every(({ phase }) => phase === 'commentary'),
      usage,
    };
  }

  /** Each item as its own event gave it. Some servers leave events, or encrypted content, to the last one. */
  #items(final: Fields[]): Fields[] {
    const done = this.#done.toSorted((a, b) => a.index - b.index).map(({ item }) => item);
    if (final.length > done.length) return final;
    return done.map((item, index) => {
      const { type, encrypted_content } = final[index] ?? {};
      const isLate = type === item.type && encrypted_content && !item.encrypted_content;
      return isLate ? { ...item, encrypted_content } : item;
    });
  }
}

function wordsIn(parts: unknown): string[] {
  return itemsOf(parts).map(({ text, refusal }) => textOf(text ?? refusal));
}

/** The call in an item, if it is one that the client must answer. */
function callIn({ type, call_id, name, arguments: args, input, operation }: Fields): DraftCall[] {
  const id = textOf(call_id);
  if (type === 'function_call') return [{ id, name: textOf(name), arguments: textOf(args) }];
  if (type === 'custom_tool_call') return [{ id, name: textOf(name), arguments: textOf(input) }];
  if (type !== 'apply_patch_call') return [];
  return [{ id, name: 'apply_patch', arguments: JSON.stringify(fieldsOf(operation)) }];
}

/** The items that can go back. Reasoning cannot without its content, nor without an item after it. */
function echoOf(items: Fields[]): Fields[] | undefined {
  // Only functions are offered. Any other call goes back as a function's, like its result.
  if (items.some((item) => item.type !== 'function_call' && callIn(item).length > 0))
    return undefined;
  const isLost = ({ type, encrypted_content, content }: Fields) =>
    type === 'reasoning' && !encrypted_content && itemsOf(content).length === 0;
  const whole = items.slice(0, items.findLastIndex(({ type }) => type !== 'reasoning') + 1);
  const hasLost = whole.some(isLost);
  return whole
    .filter((item) => !isLost(item))
    .map(({ call_id, arguments: _, ...item }) =>
      hasLost && item.type !== 'reasoning' ? { ...item, id: undefined } : item,
    );
}

function usageIn(response: Fields): BilledUsage | undefined {
  const usage = fieldsOf(response.usage);
  const details = fieldsOf(usage.input_tokens_details);
  const inputTokens = amountOf(usage.input_tokens);
  if (!inputTokens) return undefined;
  return {
    inputTokens,
    cachedTokens: Math.min(inputTokens, amountOf(details.cached_tokens) ?? 0),
    outputTokens: amountOf(usage.output_tokens) ?? 0,
    ...defined({
      cacheWriteTokens: amountOf(details.cache_write_tokens),
      cost: amountOf(usage.cost),
    }),
  };
}
