import type { AssistantMessage, ToolCall } from '../../base/messages.js';
import { parseJson, type Fields } from '../../base/json.js';
import type { ModelRequest } from '../model.js';

/** How models open their reasoning. Each closes it with the same tag and a slash. */
const TAGS = ['<think>', '<thinking>', '<thought>', '<seed:think>', '[THINK]'];
/** Some templates put the opening tag in the prompt, so that a reply has only the closing one. */
const LONE_CLOSE = /^<\/think>$\s*/m;

/** A call as far as it has arrived. */
export interface DraftCall {
  id: string;
  name: string;
  arguments: string;
  /** Gemini's thought signature, which must go back with the call. */
  extraContent?: Fields;
}

/** The words of a reply, passed on as they arrive. Text that opens with `<think>` or its like is reasoning. */
export class Output {
  text = '';
  reasoning = '';
  /** The part of `reasoning` that came as text. */
  tagged = '';
  readonly #onDelta: ModelRequest['onDelta'];
  #place: 'start' | 'in-tags' | 'after-tags' | 'text' = 'start';
  /** What may yet turn out to be a tag. */
  #held = '';
  #close = '';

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
    const text = this.#withoutUnopened().toWellFormed();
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

  /** The text, less any reasoning that only its closing tag has shown to be that. */
  #withoutUnopened(): string {
    const close = LONE_CLOSE.exec(this.text);
    const thought = this.text.slice(0, close?.index ?? 0);
    if (!close || this.reasoning || /<think>|```/.test(thought)) return this.text;
    this.reasoning = this.tagged = thought;
    return this.text.slice(close.index + close[0].length);
  }

  #readStart(text: string): void {
    const start = text.trimStart();
    const tag = TAGS.find((it) => start.startsWith(it));
    if (tag) {
      this.#close = tag.replace(/^./, '$&/');
      this.#place = 'in-tags';
      this.#readInTags(start.slice(tag.length));
    } else if (TAGS.some((it) => it.startsWith(start))) this.#held = text;
    else this.#pass(text);
  }

  #readInTags(text: string): void {
    const end = text.indexOf(this.#close);
    if (end >= 0) {
      this.#pass(text.slice(0, end));
      this.#place = 'after-tags';
      this.addText(text.slice(end + this.#close.length));
      return;
    }
    const bracket = text.lastIndexOf(this.#close.charAt(0));
    if (bracket >= 0 && this.#close.startsWith(text.slice(bracket)))
      this.#held = text.slice(bracket);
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
