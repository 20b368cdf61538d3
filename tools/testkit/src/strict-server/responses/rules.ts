/** What OpenAI refuses, in its own words. The server stores nothing, as with `store: false`. */
import { alwaysReasons } from '../models.js';
import { Refusal, refuseIf } from '../refusal.js';
import { checkOpenAiTools } from '../tool-rules.js';
import { isCall, isOutput, itemsOf, type Item, type ResponsesRequest } from './request.js';

const ID_PREFIXES: Record<string, string | undefined> = {
  message: 'msg',
  reasoning: 'rs',
  function_call: 'fc',
  custom_tool_call: 'ctc',
};
const FIELDS: Record<string, string | undefined> = {
  request:
    'model input instructions tools tool_choice parallel_tool_calls store include reasoning stream ' +
    'stream_options prompt_cache_key prompt_cache_retention prompt_cache_options max_output_tokens ' +
    'text temperature top_p metadata truncation service_tier user safety_identifier previous_response_id',
  message: 'type id status role content phase',
  reasoning: 'type id status summary content encrypted_content',
  function_call: 'type id status call_id name arguments',
  function_call_output: 'type id status call_id output',
  custom_tool_call: 'type id status call_id name input',
  custom_tool_call_output: 'type id status call_id output',
  apply_patch_call: 'type id status call_id operation',
  apply_patch_call_output: 'type id status call_id output',
};
const REQUIRED: Record<string, (keyof Item)[] | undefined> = {
  message: ['role', 'content'],
  reasoning: ['summary'],
  function_call: ['call_id', 'name', 'arguments'],
  function_call_output: ['call_id', 'output'],
  apply_patch_call_output: ['call_id', 'status'],
};

function checkFields(value: object, kind: string, path: string): void {
  const known = FIELDS[kind]?.split(' ');
  refuseIf(!known, `Invalid value for '${path}type': '${kind}'.`, 'invalid_value');
  const extra = Object.keys(value).find((field) => !known?.includes(field));
  refuseIf(extra, `Unknown parameter: '${path}${extra}'.`, 'unknown_parameter');
}

const missing = (path: string) => `Missing required parameter: '${path}'.`;

export function check(body: ResponsesRequest): void {
  const { model, tools = [], prompt_cache_key: key = '', previous_response_id: previous } = body;
  checkFields(body, 'request', '');
  refuseIf(!model, missing('model'));
  refuseIf(!body.input?.length, missing('input'));
  refuseIf(previous, `Previous response with id '${previous}' not found.`);
  refuseIf(
    key.length > 64,
    "Invalid 'prompt_cache_key': string too long. Expected a string with maximum length 64.",
  );
  refuseIf(
    (body.max_output_tokens ?? 16) < 16,
    "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16.",
  );
  refuseIf(
    body.reasoning?.effort === 'none' && alwaysReasons(model),
    `Unsupported value: 'none' is not supported with the '${model}' model.`,
    'unsupported_value',
  );
  for (const [index, { type, name }] of tools.entries()) {
    refuseIf((type === 'function' || type === 'custom') && !name, missing(`tools[${index}].name`));
  }
  checkOpenAiTools(tools);
  const items = itemsOf(body);
  items.forEach(checkItem);
  checkReasoning(items);
  checkPairs(items);
}

function checkItem(item: Item, index: number): void {
  const { type = 'message', id, role, call_id: callId = '' } = item;
  const path = `input[${index}].`;
  refuseIf(
    type === 'item_reference' || (type === 'reasoning' && !item.encrypted_content),
    `Item with id '${id}' not found. Items are not persisted when \`store\` is set to false.`,
    undefined,
    404,
  );
  checkFields(item, type, path);
  for (const field of REQUIRED[type] ?? []) refuseIf(item[field] == null, missing(path + field));
  refuseIf(role === 'tool', `Invalid value for '${path}role': 'tool'.`, 'invalid_value');
  refuseIf(
    Math.max(id?.length ?? 0, callId.length) > 64,
    `Invalid '${path}id': string too long. Expected a string with maximum length 64.`,
  );
  const prefix = ID_PREFIXES[type] ?? '';
  refuseIf(
    id && !id.startsWith(prefix),
    `Invalid '${path}id': '${id}'. Expected an ID that begins with '${prefix}'.`,
  );

  const content = item.content ?? item.output;
  if (type === 'reasoning' || !Array.isArray(content)) return;
  const allowed =
    role === 'assistant' ? ['output_text', 'refusal'] : ['input_text', 'input_image', 'input_file'];
  const odd = content.find((part) => !allowed.includes(part.type));
  refuseIf(
    odd,
    `Invalid value: '${odd?.type}'. Supported values are: ${allowed.join(', ')}.`,
    'invalid_value',
  );
}

/** The id of an item that followed reasoning names that reasoning: see `reply.ts`. */
function checkReasoning(items: Item[]): void {
  const ids = new Set<string>();
  for (const [index, { type = 'message', id }] of items.entries()) {
    const next = items[index + 1] ?? {};
    refuseIf(
      type === 'reasoning' && !(isCall(next) || next.role === 'assistant' || next.type === type),
      `Item '${id}' of type 'reasoning' was provided without its required following item.`,
    );
    if (!id) continue;
    const needed = /_after_(.+)/.exec(id)?.[1];
    refuseIf(
      needed && !ids.has(needed),
      `Item '${id}' of type '${type}' was provided without its required 'reasoning' item: '${needed}'.`,
    );
    refuseIf(ids.has(id), `Duplicate item found with id ${id}.`);
    ids.add(id);
  }
}

function checkPairs(items: Item[]): void {
  const unanswered = new Map<string | undefined, string>();
  for (const item of items) {
    const { type, call_id: id } = item;
    if (isCall(item)) unanswered.set(id, `${type}_output`);
    if (!isOutput(item)) continue;
    refuseIf(
      unanswered.get(id) !== type,
      `No tool call found for function call output with call_id ${id}.`,
    );
    unanswered.delete(id);
  }
  for (const id of unanswered.keys())
    throw new Refusal(`No tool output found for function call ${id}.`);
}
