/** Reads LangChain's messages. Making them needs its classes, so that is left to the adapter. */
import type { ContentPart } from '../messages.js';
import {
  callView,
  jsonOf,
  mediaView,
  replyView,
  resultView,
  textView,
  type Reader,
} from './format.js';

/** A content block, in LangChain's standard form or in a provider's own. */
export type Block = { type: string } & Record<string, unknown>;

/** The fields that are read, which a message has both as an object and as stored JSON. */
export interface LangChainMessage {
  type: string;
  role?: string;
  content: string | Block[];
  tool_calls?: { id?: string; name: string; args: unknown }[];
  tool_call_id?: string;
  status?: string;
  additional_kwargs?: Record<string, unknown>;
}

const ROLES: Record<string, string> = { human: 'user', ai: 'assistant' };
const MEDIA = /^(image|audio|video|file|document|media|input_(image|audio|file))/;

export const isReasoning = ({ type }: Block): boolean =>
  /^(reasoning|thinking|redacted_thinking)/.test(type);

/** Some providers' replies have each call in the content as well as in `tool_calls`. */
export const isCall = ({ type }: Block): boolean =>
  /^(tool_use|tool_call|function_?call)/i.test(type);

export const langChain: Reader<LangChainMessage, LangChainMessage, Block> = {
  split: (messages) => [...messages],

  view(message, show) {
    const { type, tool_calls: calls = [], additional_kwargs: extras = {} } = message;
    const role = (type === 'generic' ? message.role : ROLES[type]) ?? type;
    const blocks = blocksOf(message);
    const said = blocks.filter((block) => !isReasoning(block) && !isCall(block));
    const content = said.map((block) => show(block, blockView(block)));
    if (type === 'tool') {
      const output = typeof message.content === 'string' ? message.content : content;
      return resultView(message.tool_call_id, output, message.status === 'error');
    }
    if (type !== 'ai') return { role, content };

    const thoughts = blocks.filter(isReasoning);
    // The Responses item is kept beside the content.
    const item = (extras.reasoning ?? {}) as Partial<Block>;
    return replyView(
      content,
      calls.map(({ id = '', name, args }) => callView(id, name, args)),
      thoughts.map((block) => block.reasoning ?? block.thinking).filter(isText),
      [...thoughts, item]
        .map((each) => each.signature ?? each.data ?? each.encrypted_content ?? each.id)
        .filter(isText),
    );
  },
};

const isText = (value: unknown) => typeof value === 'string';

export function blocksOf({ content }: Pick<LangChainMessage, 'content'>): Block[] {
  if (typeof content !== 'string') return content;
  return content === '' ? [] : [{ type: 'text', text: content }];
}

function blockView({ cache_control, ...block }: Block): ContentPart {
  if (typeof block.text === 'string') return textView(block.text);
  if (!MEDIA.test(block.type)) return textView(jsonOf(block));
  if (block.image_url || block.input_audio || block.file) {
    const { image_url: image } = block;
    return typeof image === 'string' ? mediaView('image', image) : block;
  }
  const { data, url } = (block.source ?? block) as { data?: string | Uint8Array; url?: string };
  return mediaView(typeof block.mimeType === 'string' ? block.mimeType : block.type, data ?? url);
}
