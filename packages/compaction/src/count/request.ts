import type { Message, Tool } from '../messages.js';
import {
  refuseForeignMessage,
  refuseForeignRequest,
  refuseForeignTool,
} from '../formats/shapes.js';
import { countCalls } from './calls.js';
import { countContentOf } from './content.js';
import { profileOf } from './models.js';
import { renderResponseFormat, renderTools, type ResponseFormat } from './preamble.js';
import { countTokens } from './tokens.js';

/** The fields of a chat completion request that are counted. The `openai` package's type fits. */
export interface CountedRequest {
  model: string;
  messages: readonly Message[];
  tools?: readonly Tool[];
  tool_choice?: string | { type: string; function?: { name: string }; custom?: { name: string } };
  response_format?: ResponseFormat;
}

/** A message's start, role, separator and end. */
const MESSAGE_FRAME = 4;
/** What a response schema takes besides its text. */
const SCHEMA_FRAME = 4;
/** What forcing a call takes besides the name of the tool. */
const FORCED_CALL = 7;

/**
 * The `prompt_tokens` that OpenAI will report for a request: messages and their framing, tool
 * definitions, calls and results, a response schema and images. An estimate for other providers.
 */
export function countRequest<Request extends CountedRequest>(request: Request): number {
  if (!Array.isArray((request as Partial<Request> | undefined)?.messages)) {
    refuseForeignRequest(request, 'chat', 'The request');
    throw new TypeError('countRequest takes a request: { model, messages, tools? }.');
  }
  // Of the other formats, only Anthropic's has `messages` too.
  if ('system' in request) refuseForeignRequest({ system: request.system }, 'chat', 'The request');
  const { model, messages } = request;
  messages.forEach((message, index) => refuseForeignMessage(message, 'chat', `messages[${index}]`));
  for (const tool of request.tools ?? []) refuseForeignTool(tool, 'chat', 'A tool');
  const [first] = messages;
  const hasSystem = first?.role === 'system' || first?.role === 'developer';
  let count = countOverhead({ ...request, system: hasSystem ? first : undefined });
  for (const message of messages) count += countMessage(message, model);
  return count;
}

/** One message with its framing, whatever stands around it. Callers keep the result if they need it again. */
export function countMessage(message: Message, model: string, withReasoning = true): number {
  if (typeof message !== 'object' || message === null) {
    throw new TypeError(`A message must be an object with a role, and one is ${String(message)}.`);
  }
  const { exact, framing } = profileOf(model);
  const { role, name, function_call: legacyCall } = message;
  const { refusal, reasoning, reasoning_content } = message as Message & Record<string, unknown>;

  let text = countContentOf(message, model);
  // OpenAI ignores reasoning that is sent back; other providers put it in the prompt.
  for (const extra of [refusal, withReasoning && !exact && (reasoning_content ?? reasoning)]) {
    if (typeof extra === 'string') text += countTokens(extra, model);
  }
  const isResult = role === 'tool' || role === 'function';
  const author = name && !isResult ? countTokens(name, model) + 1 : 0;
  const calls = legacyCall ? [{ function: legacyCall }] : (message.tool_calls ?? []);
  if (calls.length === 0) return MESSAGE_FRAME + author + text;

  // Text beside calls is a message of its own.
  const beside = text > 0 ? MESSAGE_FRAME + text : 0;
  return beside + MESSAGE_FRAME + author + framing.calls + countCalls(calls, model);
}

/**
 * All of a request but its messages: `countRequest` is this plus `countMessage` of each message.
 * `system` is the first message if that is a system or developer one, which tool definitions join.
 */
export function countOverhead(
  request: Omit<CountedRequest, 'messages'> & { system: Message | undefined },
): number {
  const { model, tools, tool_choice: choice, system } = request;
  const { framing } = profileOf(model);
  const schema = request.response_format?.json_schema;

  let count = framing.reply;
  const sections: string[] = [];
  if (tools?.length) {
    sections.push(renderTools(tools));
    count += framing.tools + countChoice(choice, model);
  }
  if (schema) {
    sections.push(renderResponseFormat(schema));
    count += SCHEMA_FRAME;
  }
  if (sections.length === 0) return count;

  const preamble = sections.join('\n\n');
  if (!system || !framing.joinsSystem) return count + MESSAGE_FRAME + countTokens(preamble, model);
  const ending = endingOf(system);
  return count + countTokens(`${ending}\n\n${preamble}`, model) - countTokens(ending, model);
}

function countChoice(choice: CountedRequest['tool_choice'], model: string): number {
  if (typeof choice === 'string') return choice === 'none' ? 1 : 0;
  const forced = choice?.function ?? choice?.custom;
  return forced ? FORCED_CALL + countTokens(forced.name, model) : 0;
}

/** The last characters of a message: a full stop or a line end there shares a token with what follows. */
function endingOf({ content }: Message): string {
  const text = typeof content === 'string' ? content : content?.at(-1)?.text;
  return text?.slice(-200) ?? '';
}
