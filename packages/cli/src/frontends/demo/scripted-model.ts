import { setTimeout as sleep } from 'node:timers/promises';
import { wordsOf, type AssistantMessage, type ToolCall } from '../../base/messages.js';
import type { Completion, Model, ModelRequest } from '../../model/model.js';
import { ENCORE, SCRIPT, SUMMARY, type Line } from './script.js';

/** Plays the demo's script in place of a model. Everything around it is the real agent. */
export class ScriptedModel implements Model {
  readonly name = 'scripted-demo';
  #position = 0;
  #calls = 0;

  /** `wordMs` is the pace of speech. */
  constructor(private readonly options: { wordMs: number }) {}

  async complete(request: ModelRequest): Promise<Completion> {
    const isSummary = request.maxTokens !== undefined;
    const line = isSummary ? { text: SUMMARY } : this.#nextLine(request);
    const { reasoning = '', text = '' } = line;
    try {
      await this.#speak(request, 'reasoning', reasoning);
      await this.#speak(request, 'text', text);
    } catch {
      return { ok: false, failure: { kind: 'aborted', message: 'Interrupted.' } };
    }
    if (!isSummary && !line.stubborn) this.#position++;
    return { ok: true, reply: { message: this.#messageFor(line), reasoning, truncated: false } };
  }

  #nextLine({ messages }: ModelRequest): Line {
    const line = SCRIPT[this.#position] ?? { text: ENCORE };
    if (!line.stubborn) return line;
    const lastResult = wordsOf(messages.findLast(({ role }) => role === 'tool')?.content ?? '');
    if (/was not run/.test(lastResult)) return SCRIPT[++this.#position] ?? line;
    return lastResult.includes('discounts.json') ? { ...line, reasoning: undefined } : line;
  }

  async #speak({ onDelta, signal }: ModelRequest, channel: 'text' | 'reasoning', text: string) {
    const { wordMs } = this.options;
    await sleep(5 * wordMs, undefined, { signal });
    for (const word of text.match(/\S+\s*/g) ?? []) {
      onDelta?.(channel, word);
      await sleep(wordMs, undefined, { signal });
    }
  }

  #messageFor({ text, calls }: Line): AssistantMessage {
    const tool_calls = calls?.map(([name, args]): ToolCall => ({
      id: `demo_${++this.#calls}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    }));
    return { role: 'assistant', content: text ?? null, ...(tool_calls && { tool_calls }) };
  }
}
