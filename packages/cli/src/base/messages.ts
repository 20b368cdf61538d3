import type { MessageSource } from '@longhaul/core';

export interface ToolCall {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
}

/** May carry a provider's own fields too, such as reasoning and signatures: they go back as is. */
export interface AssistantMessage {
  role: 'assistant';
  content: string | null;
  tool_calls?: ToolCall[];
}

/** The OpenAI chat messages that a history is made of. */
export type Message =
  | { role: 'system'; content: string }
  | { role: 'user'; content: string; source?: MessageSource }
  | AssistantMessage
  | { role: 'tool'; tool_call_id: string; content: string };

export interface ToolDefinition {
  type: 'function';
  function: { name: string; description: string; parameters: Record<string, unknown> };
}
