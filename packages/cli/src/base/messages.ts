import type { ImageFacts, MessageSource } from '@longhaul/core';

export interface ToolCall {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
}

/** A reply as its protocol gave it. Signed reasoning can go back only in this form. */
export interface NativeReply {
  api: string;
  model: string;
  /** A hash of the reply and of all that was sent before it, to which its reasoning is bound. */
  seal: string;
  /** Rises when a server refuses reasoning that seemed valid, and so voids all that is older. */
  era?: number;
  /** In order. The ids and arguments of calls are in the message, and not repeated here. */
  blocks: Record<string, unknown>[];
}

/** May carry a provider's own fields too, such as reasoning and signatures: they go back as is. */
export interface AssistantMessage {
  role: 'assistant';
  content: string | null;
  tool_calls?: ToolCall[];
  native?: NativeReply;
}

/** Its bytes are left out if the session has them already. */
export type Image = ImageFacts & { data?: Buffer };

export type ContentPart =
  | { type: 'text'; text: string }
  | { type: 'image_url'; image_url: { url: string }; facts: ImageFacts };

/** The OpenAI chat messages that a history is made of. */
export type Message =
  | { role: 'system'; content: string }
  | { role: 'user'; content: string | ContentPart[]; source?: MessageSource }
  | AssistantMessage
  | { role: 'tool'; tool_call_id: string; content: string | ContentPart[] };

export interface ToolDefinition {
  type: 'function';
  function: { name: string; description: string; parameters: Record<string, unknown> };
}

/** A message's words, without its images. */
export function wordsOf(content: Message['content']): string {
  if (!Array.isArray(content)) return content ?? '';
  return content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
}

export function imagesOf(content: Message['content'] | undefined): ImageFacts[] {
  if (!Array.isArray(content)) return [];
  return content.flatMap((part) => (part.type === 'image_url' ? part.facts : []));
}
