/** The body of a request to /v1/messages, before it is checked. */

export interface Marked {
  cache_control?: { ttl?: string } | null;
}

export interface ContentBlock extends Marked {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  data?: string;
  source?: { type: string; media_type?: string; data?: string; url?: string };
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: Content;
  is_error?: boolean;
}

export type Content = string | ContentBlock[];

export interface MessageParam {
  role: string;
  content: Content;
}

export interface MessagesRequest extends Marked {
  model: string;
  max_tokens: number;
  system?: Content;
  messages: MessageParam[];
  tools?: (Marked & {
    type?: string;
    name: string;
    description?: string;
    input_schema?: { type?: string };
  })[];
  tool_choice?: { type: string };
  thinking?: {
    type: string;
    budget_tokens?: number;
    block_binding?: { prefix_mismatch_behavior?: string };
  };
  output_config?: { effort?: string };
  temperature?: number;
}

export const blocksOf = (content: Content = []): ContentBlock[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

export const isThinking = (block: ContentBlock | undefined): boolean =>
  block?.type === 'thinking' || block?.type === 'redacted_thinking';
