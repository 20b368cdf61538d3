import { classifyStop } from '../errors/classify.js';
import { CUT, EMPTY, type Fault } from '../errors/fault.js';
import {
  amountOf,
  defined,
  fieldsOf,
  itemsOf,
  parseJson,
  textOf,
  type Fields,
} from '../../base/json.js';
import type { BilledUsage, Listeners } from '../model.js';
import type { Draft, Reading } from '../protocol.js';
import { Output } from '../stream/output.js';

export function isThinking({ type }: Fields): boolean {
  return type === 'thinking' || type === 'redacted_thinking';
}

export class MessagesDraft implements Draft {
  readonly #output: Output;
  /** By index. A call's arguments gather in `partial_json` as they were written, never repaired. */
  readonly #blocks = new Map<unknown, Fields>();
  readonly #usage: Fields = {};
  #stop: Fields = {};
  #begun = false;
  closed = false;

  constructor(private readonly listeners: Listeners = {}) {
    this.#output = new Output(listeners.onDelta);
  }

  get finished(): boolean {
    return textOf(this.#stop.stop_reason) !== '';
  }

  addWhole(message: Fields): boolean {
    this.#start(message);
    this.#stop = message;
    return Array.isArray(message.content);
  }

  add(event: Fields): boolean {
    const delta = fieldsOf(event.delta);
    switch (event.type) {
      case 'message_start':
        this.#start(fieldsOf(event.message));
        return true;
      case 'content_block_start':
        this.#open(event.index, fieldsOf(event.content_block));
        return true;
      case 'content_block_delta':
        return this.#extend(event.index, delta);
      case 'message_delta':
        if (delta.stop_reason) this.#stop = delta;
        this.#count(event.usage);
        return false;
      default:
        this.closed = event.type === 'message_stop';
        return false;
    }
  }

  conclude(): Reading | Fault {
    if (!this.#begun) return EMPTY;
    if (!this.finished) return CUT;
    const reason = textOf(this.#stop.stop_reason);
    const fault = classifyStop(reason, textOf(fieldsOf(this.#stop.stop_details).explanation));
    if (fault) return fault;

    // A server pauses a turn only for tools of its own; being told to go on sends the turn back.
    const truncated = reason === 'max_tokens' || reason === 'pause_turn';
    const blocks = [...this.#blocks.values()];
    if (reason === 'max_tokens' && blocks.at(-1)?.type === 'tool_use') blocks.pop();
    const message = this.#output.finish(
      blocks
        .filter(({ type }) => type === 'tool_use')
        .map(({ id, name, input, partial_json }) => ({
          id: textOf(id),
          name: textOf(name),
          arguments: textOf(partial_json) || JSON.stringify(fieldsOf(input)),
        })),
    );
    return {
      message,
      blocks: echoOf(blocks),
      reasoning: this.#output.reasoning,
      truncated,
      miswrittenCall: reason === 'tool_use' && !message.tool_calls,
      usage: usageIn(this.#usage),
    };
  }

  #start({ content, usage }: Fields): void {
    this.#begun = true;
    this.#count(usage);
    itemsOf(content).forEach((block, index) => this.#open(index, block));
  }

  #open(index: unknown, block: Fields): void {
    this.#begun = true;
    this.#blocks.set(index, { ...block });
    this.#show(block);
  }

  /** Each kind of delta adds to the field of the same name. */
  #extend(index: unknown, { type, ...pieces }: Fields): boolean {
    const block = this.#blocks.get(index) ?? { type: textOf(type).replace(/_delta$/, '') };
    this.#blocks.set(index, block);
    const texts = Object.entries(pieces).filter(([, piece]) => textOf(piece));
    for (const [field, piece] of texts) block[field] = textOf(block[field]) + textOf(piece);
    this.#show(pieces);
    if (block.type === 'tool_use')
      this.listeners.onCallDelta?.(
        amountOf(index) ?? 0,
        textOf(block.name),
        textOf(pieces.partial_json),
      );
    return texts.some(([, piece]) => textOf(piece).trim());
  }

  #show({ thinking, text }: Fields): void {
    this.#output.addReasoning(textOf(thinking));
    this.#output.addText(textOf(text));
  }

  /** Later figures replace earlier ones, unless they are null. */
  #count(usage: unknown): void {
    for (const [name, value] of Object.entries(fieldsOf(usage)))
      this.#usage[name] = value ?? this.#usage[name];
  }
}

/** The blocks that can go back: no empty text, and no thinking at the end. */
function echoOf(blocks: Fields[]): Fields[] {
  const filled = blocks.filter(({ type, text }) => type !== 'text' || textOf(text).trim());
  return filled
    .slice(0, filled.findLastIndex((block) => !isThinking(block)) + 1)
    .map(({ partial_json, ...block }) => {
      if (block.type === 'tool_use') return { ...block, id: undefined, input: undefined };
      return partial_json ? { ...block, input: fieldsOf(parseJson(textOf(partial_json))) } : block;
    });
}

function usageIn(usage: Fields): BilledUsage | undefined {
  const cachedTokens = amountOf(usage.cache_read_input_tokens) ?? 0;
  const cacheWriteTokens = amountOf(usage.cache_creation_input_tokens) ?? 0;
  const inputTokens = (amountOf(usage.input_tokens) ?? 0) + cachedTokens + cacheWriteTokens;
  if (!inputTokens) return undefined;
  const outputTokens = amountOf(usage.output_tokens) ?? 0;
  return {
    inputTokens,
    cachedTokens,
    cacheWriteTokens,
    outputTokens,
    ...defined({ cost: amountOf(usage.cost) }),
  };
}
