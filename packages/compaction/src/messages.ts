/**
 * The shape of an OpenAI chat message, as far as this package reads it. The types are structural
 * and wide, so that the `openai` package's own types fit them, and other fields pass through.
 */

/** Who a user-role message is from. Only `direct` and `commander` messages are the user's words. */
export type MessageSource = 'direct' | 'commander' | 'swarm' | 'nudge';

export interface ContentPart {
  type: string;
  text?: string;
  refusal?: string;
  image_url?: { url: string; detail?: string };
}

export interface ToolCall {
  id: string;
  type?: string;
  function?: { name: string; arguments: string };
  custom?: { name: string; input: string };
}

export interface Message {
  role: string;
  content?: string | readonly ContentPart[] | null;
  name?: string;
  tool_calls?: readonly ToolCall[] | null;
  tool_call_id?: string;
  /** The form of a call that came before `tool_calls`. */
  function_call?: { name: string; arguments: string } | null;
  /** Read on user messages. Default `direct`. */
  source?: MessageSource;
}

export interface Tool {
  type: string;
  function?: {
    name: string;
    description?: string;
    parameters?: Record<string, unknown>;
    strict?: boolean | null;
  };
  custom?: { name: string; description?: string; format?: unknown };
}
