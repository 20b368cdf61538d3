import type { AssistantMessage, ToolCall } from '../../base/messages.js';
import { parseJson, type Fields } from '../../base/json.js';
import type { ModelRequest } from '../model.js';

const [OPEN, CLOSE] = ['<think>', '</think>'];

/** A call as far as it has arrived. */
export interface DraftCall {
  id: string;
  name: string;
  arguments: string;
  /** Gemini's thought signature, which must go back with the call. */
  extraContent?: Fields;
}

/** The words of a reply, passed on as they arrive. Text that opens with `<think>` is reasoning. */
export class Output {
  text = '';
  reasoning = '';
  /** The part of `reasoning` that came as text. */
  tagged = '';
  readonly #onDelta: ModelRequest['onDelta'];
  #place: 'start' | 'in-tags' | 'after-tags' | 'text' = 'start';
  /** What may yet turn out to be a tag. */
  #held = '';

  constructor(onDelta?: ModelRequest['onDelta']) {
    this.#onDelta = onDelta;
  }

  addReasoning(piece: string): void {
    this.reasoning += piece;
    if (piece) this.#onDelta?.('reasoning', piece);
  }

  addText(piece: string): void {
    const text = this.#held + piece;
    this.#held = '';
    if (this.#place === 'start') this.#readStart(text);
    else if (this.#place === 'in-tags') this.#readInTags(text);
    else this.#pass(this.#place === 'after-tags' ? text.trimStart() : text);
  }

  /** The message, fit for a history: each call has a name, arguments, and an id of its own. */
  finish(drafts: DraftCall[]): AssistantMessage {
    this.#pass(this.#held);
    this.#held = '';
    const text = this.text.toWellFormed();
    if (drafts.length === 0) return { role: 'assistant', content: text };

    const taken = new Set<string>();
    const calls = drafts.map((call): ToolCall => {
      const id =
        call.id && !taken.has(call.id) ? call.id : `call_${Math.random().toString(36).slice(2)}`;
      taken.add(id);
      return {
        id,
        type: 'function',
        function: {
          name: call.name || 'unnamed',
          arguments: call.arguments.trim() ? call.arguments.toWellFormed() : '{}',
        },
        ...(call.extraContent && { extra_content: call.extraContent }),
      };
    });
    return { role: 'assistant', content: text || null, tool_calls: calls };
  }

  #readStart(text: string): void {
    const start = text.trimStart();
    if (start.startsWith(OPEN)) {
      this.#place = 'in-tags';
      this.#readInTags(start.slice(OPEN.length));
    } else if (OPEN.startsWith(start)) this.#held = text;
    else this.#pass(text);
  }

  #readInTags(text: string): void {
    const end = text.indexOf(CLOSE);
    if (end >= 0) {
      this.#pass(text.slice(0, end));
      this.#place = 'after-tags';
      this.addText(text.slice(end + CLOSE.length));
      return;
    }
    const bracket = text.lastIndexOf('<');
    if (bracket >= 0 && CLOSE.startsWith(text.slice(bracket))) this.#held = text.slice(bracket);
    this.#pass(text.slice(0, text.length - this.#held.length));
  }

  #pass(piece: string): void {
    if (!piece) return;
    if (this.#place === 'in-tags') {
      this.tagged += piece;
      this.addReasoning(piece);
    } else {
      this.#place = 'text';
      this.text += piece;
      this.#onDelta?.('text', piece);
    }
  }
}

export function isWhole(call: DraftCall): boolean {
  return call.name !== '' && parseJson(call.arguments) !== undefined;
}
