import { get_encoding, type Tiktoken } from 'tiktoken';
import type { ChatMessage, ChatRequest } from './script.js';

/** tiktoken is quadratic in the length of one piece, so long texts are counted in slices. */
const SLICE = 2000;
const MESSAGE_OVERHEAD = 4;
const REPLY_OVERHEAD = 3;
const IMAGE_TOKENS = 85;

let encoding: Tiktoken | undefined;

export function countText(text: string): number {
  encoding ??= get_encoding('o200k_base');
  let tokens = 0;
  for (let start = 0; start < text.length; start += SLICE) {
    tokens += encoding.encode_ordinary(text.slice(start, start + SLICE)).length;
  }
  return tokens;
}

function countMessage({ content, tool_calls: calls = [] }: ChatMessage): number {
  const parts = Array.isArray(content) ? content : [{ text: content ?? '' }];
  let tokens = MESSAGE_OVERHEAD;
  for (const { text } of parts) tokens += text === undefined ? IMAGE_TOKENS : countText(text);
  for (const { function: call } of calls) tokens += 3 + countText(call.name + call.arguments);
  return tokens;
}

/** Providers render tools more tersely than JSON; without its scaffolding, JSON comes close. */
function countTools(json: string): number {
  return countText(json.replace(/"(type|function|description|properties)":|["{}]/g, ''));
}

interface Block {
  tokens: number;
}
type Prefixes = Map<Block, Prefixes>;

/** Counts prompts independently of the product, and remembers prefixes as a prompt cache does. */
export class Meter {
  readonly #blocks = new Map<string, Block>();
  readonly #seen: Prefixes = new Map();

  /** Counts a prompt, and caches it if it fits. `cached` is the beginning that was seen before. */
  admit(request: ChatRequest, limit: number): { prompt: number; cached: number } {
    const blocks = this.#split(request);
    const prompt = blocks.reduce((sum, block) => sum + block.tokens, REPLY_OVERHEAD);
    let cached = 0;
    let node = this.#seen;
    for (const block of prompt > limit ? [] : blocks) {
      const known = node.get(block);
      if (known) cached += block.tokens;
      else node.set(block, new Map());
      node = node.get(block) as Prefixes;
    }
    return { prompt, cached };
  }

  #split({ tools, messages }: ChatRequest): Block[] {
    const blocks = messages.map((message) => this.#block(message, () => countMessage(message)));
    return tools ? [this.#block(tools, countTools), ...blocks] : blocks;
  }

  #block(value: unknown, count: (json: string) => number): Block {
    const json = JSON.stringify(value);
    const block = this.#blocks.get(json) ?? { tokens: count(json) };
    this.#blocks.set(json, block);
    return block;
  }
}
