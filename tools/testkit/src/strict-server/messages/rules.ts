/** What Anthropic refuses, in its own words. */
import type { IncomingHttpHeaders } from 'node:http';
import { alwaysThinks, isClaude4, needsBudget } from '../models.js';
import { refuseIf } from '../refusal.js';
import { hasTopLevelUnion } from '../tool-rules.js';
import {
  blocksOf,
  isThinking,
  type ContentBlock,
  type MessageParam,
  type MessagesRequest,
} from './request.js';

const BINDING_BETA = 'thinking-binding-controls-2026-08-01';
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];
const FIELDS: Record<string, string | undefined> = {
  request:
    'model max_tokens messages system tools tool_choice thinking output_config stream metadata ' +
    'stop_sequences temperature top_p top_k cache_control service_tier context_management',
  message: 'role content',
  tool: 'type name description input_schema cache_control eager_input_streaming strict defer_loading',
  text: 'type text cache_control citations',
  image: 'type source cache_control',
  document: 'type source cache_control title context citations',
  thinking: 'type thinking signature',
  redacted_thinking: 'type data',
  tool_use: 'type id name input cache_control caller',
  tool_result: 'type tool_use_id content is_error cache_control',
  server_tool_use: 'type id name input cache_control caller',
  web_search_tool_result: 'type tool_use_id content cache_control caller',
};

function checkFields(value: object, kind: string, path: string): void {
  const known = FIELDS[kind]?.split(' ');
  refuseIf(!known, `${path}type: Input tag '${kind}' does not match any of the expected tags`);
  const extra = Object.keys(value).find((field) => !known?.includes(field));
  refuseIf(extra, `${path}${extra}: Extra inputs are not permitted`);
}

export function check(body: MessagesRequest, headers: IncomingHttpHeaders): void {
  checkFields(body, 'request', '');
  for (const field of ['model', 'max_tokens', 'messages'] as const) {
    refuseIf(!body[field], `${field}: Field required`);
  }
  checkSettings(body, String(headers['anthropic-beta']).includes(BINDING_BETA));
  checkTools(body);
  if (Array.isArray(body.system))
    body.system.forEach((block, at) => checkBlock(block, `system.${at}`));
  body.messages.forEach(checkMessage);
  checkPairs(body.messages);
  checkEnding(body);
}

function checkSettings(body: MessagesRequest, mayBind: boolean): void {
  const { model, thinking, tool_choice: choice } = body;
  const { type, budget_tokens: budget = 0 } = thinking ?? {};
  const effort = body.output_config?.effort;
  refuseIf(
    effort && !EFFORTS.includes(effort),
    `This model does not support effort level '${effort}'.`,
  );
  refuseIf(
    thinking?.block_binding && !mayBind,
    'thinking.block_binding: Extra inputs are not permitted',
  );
  refuseIf(
    type === 'adaptive' && needsBudget(model),
    'adaptive thinking is not supported on this model',
  );
  refuseIf(
    (type === 'disabled' && alwaysThinks(model)) || (type === 'enabled' && !isClaude4(model)),
    `"thinking.type.${type}" is not supported for this model. Use "thinking.type.adaptive".`,
  );
  if (type === 'enabled') {
    refuseIf(
      budget < 1024,
      'thinking.enabled.budget_tokens: Input should be greater than or equal to 1024',
    );
    refuseIf(
      budget >= body.max_tokens,
      '`max_tokens` must be greater than `thinking.budget_tokens`.',
    );
  }
  if (isClaude4(model)) return;
  refuseIf('temperature' in body, '`temperature` is deprecated for this model.');
  refuseIf(
    choice?.type === 'any' || choice?.type === 'tool',
    'tool_choice: type "tool" and "any" are not supported for this model.',
  );
}

function checkTools({ tools = [] }: MessagesRequest): void {
  refuseIf(
    new Set(tools.map(({ name }) => name)).size < tools.length,
    'tools: Tool names must be unique.',
  );
  for (const [index, tool] of tools.entries()) {
    // Anthropic's own tools have a dated type and no schema.
    if (/_\d{8}$/.test(tool.type ?? '')) continue;
    const path = `tools.${index}.custom.`;
    checkFields(tool, 'tool', path);
    refuseIf(tool.input_schema?.type !== 'object', `${path}input_schema.type: Field required`);
    refuseIf(
      hasTopLevelUnion(tool.input_schema ?? {}),
      `${path}input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level`,
    );
  }
}

function checkMessage(message: MessageParam, index: number): void {
  const { role, content } = message;
  const path = `messages.${index}`;
  checkFields(message, 'message', `${path}.`);
  refuseIf(
    role !== 'user' && role !== 'assistant' && (role !== 'system' || index === 0),
    `${path}: Unexpected role "${role}". The Messages API accepts a top-level \`system\` parameter.`,
  );
  refuseIf(!content?.length, `${path}: all messages must have non-empty content`);
  const blocks = blocksOf(content);
  blocks.forEach((block, at) => checkBlock(block, `${path}.content.${at}`));
  refuseIf(
    isThinking(blocks.at(-1)),
    `${path}: The final block in an assistant message cannot be \`thinking\`.`,
  );
}

function checkBlock(block: ContentBlock, path: string): void {
  const { type, text, id = '', input, content = [] } = block;
  checkFields(block, type, `${path}.`);
  refuseIf(type === 'text' && !text?.trim(), `${path}: text content blocks must be non-empty`);
  if (type === 'tool_use') {
    refuseIf(
      !/^[\w-]{1,64}$/.test(id),
      `${path}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]{1,64}$'`,
    );
    refuseIf(
      typeof input !== 'object' || input === null || Array.isArray(input),
      `${path}.tool_use.input: Input should be a valid dictionary`,
    );
  }
  if (type !== 'tool_result') return;
  const inner = typeof content === 'string' ? [] : content;
  for (const [at, part] of inner.entries()) {
    checkBlock(part, `${path}.content.${at}`);
    refuseIf(
      part.cache_control,
      `${path}: cache_control may not be specified within \`tool_result.content\`.`,
    );
  }
  if (!block.is_error) return;
  refuseIf(
    content.length === 0,
    `${path}.tool_result: content cannot be empty if \`is_error\` is true`,
  );
  refuseIf(
    inner.some((part) => part.type !== 'text'),
    `${path}.tool_result: all content must be type \`text\` if \`is_error\` is true`,
  );
}

/** Neighbours with the same role are one turn. All of a turn's results must open the next. */
function checkPairs(messages: MessageParam[]): void {
  const seen = new Set<string>();
  const unanswered = new Set<string>();
  const expectNone = (index: number) =>
    refuseIf(
      unanswered.size,
      `messages.${index}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${[...unanswered].join(', ')}.`,
    );
  for (const [index, { role, content }] of messages.entries()) {
    if (role === 'assistant' && messages[index - 1]?.role !== role) expectNone(index);
    for (const { type, id = '', tool_use_id: answers = '' } of blocksOf(content)) {
      if (type === 'tool_result') {
        refuseIf(
          role !== 'user' || !unanswered.delete(answers),
          `messages.${index}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${answers}.`,
        );
      } else if (type === 'tool_use') {
        refuseIf(seen.has(id), `messages.${index}: \`tool_use\` ids must be unique`);
        seen.add(id);
        unanswered.add(id);
      } else if (role !== 'assistant') expectNone(index);
    }
  }
  expectNone(messages.length - 1);
}

function checkEnding({ messages, thinking, model }: MessagesRequest): void {
  refuseIf(messages.length === 0, 'messages: at least one message is required');
  refuseIf(
    messages.at(-1)?.role === 'assistant',
    'This model does not support assistant message prefill. The conversation must end with a user message.',
  );
  if (thinking?.type !== 'enabled' || !needsBudget(model)) return;
  const start = messages.findLastIndex(
    ({ role, content }) => role === 'user' && blocksOf(content)[0]?.type !== 'tool_result',
  );
  const opening = messages[start + 1];
  refuseIf(
    opening && !isThinking(blocksOf(opening.content)[0]),
    `messages.${start + 1}.content.0: When \`thinking\` is enabled, a final \`assistant\` message must start with a thinking block.`,
  );
}
