import {
  AIMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
  type BaseMessage,
} from '@langchain/core/messages';
import { revisedInput, type Format } from '../../formats/format.js';
import { blocksOf, isCall, isReasoning, langChain, type Block } from '../../formats/langchain.js';
import type { Message } from '../../messages.js';

export const format: Format<BaseMessage, BaseMessage, Block> = {
  split: (messages) => [...messages],
  view: (message, show) => langChain.view(message, show),
  text: (text) => ({ type: 'text', text }),

  create({ role, tool_call_id = '' }, blocks) {
    const content = contentOf(blocks);
    if (role === 'tool') return new ToolMessage({ content, tool_call_id });
    return role === 'assistant' ? new AIMessage({ content }) : new HumanMessage({ content });
  },

  revise(original, message, said) {
    const blocks = said && keepingMarker(blocksOf(original), said);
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

  /** OpenAI refuses the id of a message or a call whose reasoning is gone. */
  withoutReasoning(reply) {
    if (needsReasoning(reply as AIMessage)) return reply;
    const { reasoning, __openai_function_call_ids__, ...additional_kwargs } =
      reply.additional_kwargs;
    return new AIMessage({
      name: reply.name,
      additional_kwargs,
      response_metadata: withoutRawCopy(reply),
      content: blocksOf(reply).filter((block) => !isReasoning(block)),
      tool_calls: (reply as AIMessage).tool_calls,
    });
  },

  join: (messages) => messages,
};

/** LangChain always sends these items with their ids. OpenAI only ignores voided reasoning. */
function needsReasoning({ additional_kwargs: extras, tool_calls: calls = [] }: AIMessage): boolean {
  const hasFixedIds =
    extras.tool_outputs !== undefined ||
    extras.__openai_custom_tool_call_ids__ !== undefined ||
    calls.some((call) => 'isComputerTool' in call);
  return hasFixedIds && extras.reasoning !== undefined;
}

function reviseReply(original: AIMessage, message: Message, said: Block[] | undefined): AIMessage {
  const before = original.tool_calls ?? [];
  const calls = before.map((call, index) => {
    const revised = message.tool_calls?.[index];
    return { ...call, id: revised?.id ?? call.id, args: revisedInput(call.args, revised) };
  });
  const inStep = (block: Block): Block => {
    const call = isCall(block) && calls[before.findIndex(({ id }) => id === block.id)];
    return call
      ? { ...block, id: call.id, ['input' in block ? 'input' : 'args']: call.args }
      : block;
  };

  const own = blocksOf(original);
  const blocks = said ? [...own.filter(isReasoning), ...said, ...own.filter(isCall)] : own;
  return new AIMessage({
    ...fieldsOf(original),
    content: contentOf(blocks.map(inStep)),
    additional_kwargs: withoutOrphanedWork(original),
    response_metadata: withoutRawCopy(original),
    tool_calls: calls,
  });
}

/** A provider's raw copy of a reply would be sent in place of the changed one. */
function withoutRawCopy({ response_metadata }: BaseMessage) {
  const { output, ...metadata } = response_metadata as Record<string, unknown>;
  return metadata;
}

/** Only the raw copy has more than the last reasoning, and hosted work may need an earlier one. */
function withoutOrphanedWork({ additional_kwargs, response_metadata: { output } }: AIMessage) {
  const { tool_outputs, ...extras } = additional_kwargs;
  const thoughts = Array.isArray(output) ? (output as Block[]).filter(isReasoning) : [];
  return thoughts.length > 1 ? extras : additional_kwargs;
}

/** Text that was clipped is a new block, and takes over the cache marker of the old one. */
function keepingMarker(old: Block[], blocks: Block[]): Block[] {
  const lost = old.findLast(
    (block) => block.cache_control && !isCall(block) && !blocks.includes(block),
  );
  const heir = lost && blocks.findLast((block) => !old.includes(block));
  return blocks.map((block) =>
    block === heir ? { ...block, cache_control: lost?.cache_control } : block,
  );
}

function fieldsOf({ id, name, additional_kwargs, response_metadata }: BaseMessage) {
  return { id, name, additional_kwargs, response_metadata };
}

/** Plain text stays a string, which every provider takes. */
function contentOf(blocks: Block[]): string | Block[] {
  const isPlain = blocks.every((block) => block.type === 'text' && Object.keys(block).length === 2);
  return isPlain ? blocks.map((block) => block.text).join('\n') : blocks;
}
