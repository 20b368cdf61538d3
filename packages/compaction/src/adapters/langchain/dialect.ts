import {
  AIMessage,
  ChatMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
  type BaseMessage,
} from '@langchain/core/messages';
import type { ContentPart, Message } from '../../messages.js';
import { jsonOf, mediaView, textView, type Dialect } from '../transcript.js';

/** A content block, in LangChain's standard form or in a provider's own. */
type Block = { type: string } & Record<string, unknown>;

const ROLES: Record<string, string> = { human: 'user', ai: 'assistant' };
const REASONING = /^(reasoning|thinking|redacted_thinking)/;
/** Some providers' replies have each call in the content as well as in `tool_calls`. */
const CALL = /^(tool_use|tool_call|function_?call)/i;
const MEDIA = /^(image|audio|video|file|document|media|input_(image|audio|file))/;

export const dialect: Dialect<BaseMessage, Block> = {
  view(message, show) {
    const role = ChatMessage.isInstance(message)
      ? message.role
      : (ROLES[message.type] ?? message.type);
    const blocks = blocksOf(message);
    const said = blocks.filter(({ type }) => !REASONING.test(type) && !CALL.test(type));
    const content = said.map((block) => show(block, blockView(block)));
    if (ToolMessage.isInstance(message)) {
      const output = typeof message.content === 'string' ? message.content : content;
      return { role, tool_call_id: message.tool_call_id, content: output };
    }
    if (!AIMessage.isInstance(message)) return { role, content };

    const calls = (message.tool_calls ?? []).map(({ id = '', name, args }) => ({
      id,
      type: 'function',
      function: { name, arguments: jsonOf(args) },
    }));
    const thoughts = blocks.map((block) => block.reasoning ?? block.thinking);
    const reasoning = thoughts.filter((thought) => typeof thought === 'string').join('');
    return { role, content, reasoning, ...(calls.length > 0 && { tool_calls: calls }) };
  },

  text: (text) => ({ type: 'text', text }),

  create({ role, tool_call_id = '' }, blocks) {
    const content = contentOf(blocks);
    if (role === 'tool') return new ToolMessage({ content, tool_call_id });
    return role === 'assistant' ? new AIMessage({ content }) : new HumanMessage({ content });
  },

  revise(original, message, blocks) {
    if (AIMessage.isInstance(original)) return reviseReply(original, message, blocks);
    const fields = {
      ...fieldsOf(original),
      content: blocks ? contentOf(blocks) : original.content,
    };
    if (SystemMessage.isInstance(original)) return new SystemMessage(fields);
    if (!ToolMessage.isInstance(original)) return new HumanMessage(fields);
    const { status, metadata } = original;
    const tool_call_id = message.tool_call_id ?? '';
    return new ToolMessage({
      ...fields,
      status,
      metadata,
      artifact: original.artifact as unknown,
      tool_call_id,
    });
  },
};

function reviseReply(original: AIMessage, message: Message, said: Block[] | undefined): AIMessage {
  const before = original.tool_calls ?? [];
  const calls = before.map((call, index) => {
    const { id = call.id, function: target } = message.tool_calls?.[index] ?? {};
    const isSame = !target || target.arguments === jsonOf(call.args);
    return { ...call, id, args: isSame ? call.args : (JSON.parse(target.arguments) as object) };
  });
  const inStep = (block: Block): Block => {
    const call = CALL.test(block.type) && calls[before.findIndex(({ id }) => id === block.id)];
    return call
      ? { ...block, id: call.id, ['input' in block ? 'input' : 'args']: call.args }
      : block;
  };

  const own = blocksOf(original);
  const ofType = (pattern: RegExp) => own.filter(({ type }) => pattern.test(type));
  const blocks = said ? [...ofType(REASONING), ...said, ...ofType(CALL)] : own;
  // A provider's raw copy of the reply would be sent in place of the shorter one.
  const { output, ...response_metadata } = original.response_metadata;
  const content = contentOf(blocks.map(inStep));
  return new AIMessage({ ...fieldsOf(original), content, response_metadata, tool_calls: calls });
}

function fieldsOf({ id, name, additional_kwargs, response_metadata }: BaseMessage) {
  return { id, name, additional_kwargs, response_metadata };
}

function blocksOf({ content }: BaseMessage): Block[] {
  if (typeof content !== 'string') return content;
  return content === '' ? [] : [{ type: 'text', text: content }];
}

/** Plain text stays a string, which every provider takes. */
function contentOf(blocks: Block[]): string | Block[] {
  const isPlain = blocks.every((block) => block.type === 'text' && Object.keys(block).length === 2);
  return isPlain ? blocks.map((block) => block.text).join('\n') : blocks;
}

function blockView(block: Block): ContentPart {
  if (typeof block.text === 'string') return textView(block.text);
  if (!MEDIA.test(block.type)) return textView(jsonOf(block));
  if (block.image_url || block.input_audio || block.file) {
    const { image_url: image } = block;
    return typeof image === 'string' ? mediaView('image', image) : block;
  }
  const { data, url } = (block.source ?? block) as { data?: string | Uint8Array; url?: string };
  return mediaView(typeof block.mimeType === 'string' ? block.mimeType : block.type, data ?? url);
}
