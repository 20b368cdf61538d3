import { textOf } from '../../history/text.js';
import type { ContentPart, Message } from '../../messages.js';
import { jsonOf, mediaView, textView, type Dialect } from '../transcript.js';
import type { OutputPart, PromptMessage, PromptPart, ResultPart } from './types.js';

type Part = PromptPart | OutputPart;
type Show = (part: Part, as: ContentPart) => ContentPart;

/** The SDK puts a step's results in one message, and a chat history has one for each. */
export function splitResults(prompt: readonly PromptMessage[]): PromptMessage[] {
  return prompt.flatMap((message): PromptMessage[] =>
    message.role === 'tool'
      ? message.content.map((part) => ({ ...message, content: [part] }))
      : [message],
  );
}

export function joinResults(prompt: readonly PromptMessage[]): PromptMessage[] {
  const joined: PromptMessage[] = [];
  for (const message of prompt) {
    const last = joined.at(-1);
    if (message.role !== 'tool' || last?.role !== 'tool') joined.push(message);
    else joined[joined.length - 1] = { ...last, content: [...last.content, ...message.content] };
  }
  return joined;
}

/** For the messages of `prompt`, after `splitResults`. */
export function dialectFor(prompt: readonly PromptMessage[]): Dialect<PromptMessage, Part> {
  const parts = prompt.flatMap(({ content }): PromptPart[] =>
    typeof content === 'string' ? [] : content,
  );
  const callIds = new Set(parts.filter(isCall).map((call) => call.toolCallId));
  return {
    view(message, show) {
      if (message.role === 'system') return { role: 'system', content: message.content };
      if (message.role !== 'tool') return speechView(message.role, message.content, show);
      const [part] = message.content;
      // What answers one of the provider's own tools has no call to pair with, and passes as it is.
      if (part?.type !== 'tool-result' || !callIds.has(part.toolCallId))
        return { role: 'function', content: '' };
      return {
        role: 'tool',
        tool_call_id: part.toolCallId,
        content: outputView(part.output, show),
      };
    },
    text: (text) => ({ type: 'text', text }),
    create({ role, tool_call_id: toolCallId = '' }, content) {
      if (role !== 'tool') return { role, content } as PromptMessage;
      return {
        role,
        content: [{ type: 'tool-result', toolCallId, toolName: '', output: outputOf(content) }],
      };
    },
    revise,
  };
}

/** A call that the caller runs. Those that the provider runs stand in the reply like text. */
function isCall(part: PromptPart): part is Extract<PromptPart, { type: 'tool-call' }> {
  return part.type === 'tool-call' && !part.providerExecuted;
}

function speechView(role: string, parts: PromptPart[], show: Show): Message {
  const said = parts.filter((part) => part.type !== 'reasoning' && !isCall(part));
  const calls = parts.filter(isCall).map(({ toolCallId: id, toolName: name, input }) => ({
    id,
    type: 'function',
    function: { name, arguments: jsonOf(input) },
  }));
  const view = {
    role,
    content: said.map((part) => show(part, partView(part))),
    reasoning_content: parts.map((part) => (part.type === 'reasoning' ? part.text : '')).join(''),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  return view;
}

function outputView(output: ResultPart['output'], show: Show): Message['content'] {
  if (output.type === 'content') return output.value.map((part) => show(part, partView(part)));
  if (output.type === 'execution-denied') return output.reason ?? 'The call was denied.';
  return output.type === 'text' || output.type === 'error-text'
    ? output.value
    : jsonOf(output.value);
}

function partView(part: Part): ContentPart {
  if (part.type === 'text') return textView(part.text);
  if ('data' in part) return fileView(part.mediaType, part.data);
  if (/^(image|file)-/.test(part.type)) return mediaView(part.type, 'url' in part ? part.url : '');
  return textView(jsonOf({ ...part, providerOptions: undefined }));
}

type FileData = Uint8Array | URL | string;
/** From version 7 on, the SDK wraps a file's data. */
type TaggedData = { type: string; data?: FileData; url?: URL; text?: string };

function fileView(mediaType: string, file: FileData | TaggedData): ContentPart {
  if (typeof file === 'string' || !('type' in file)) return mediaView(mediaType, file);
  return file.text === undefined
    ? mediaView(mediaType, file.data ?? file.url)
    : textView(file.text);
}

function revise(
  original: PromptMessage,
  message: Message,
  content: Part[] | undefined,
): PromptMessage {
  if (original.role === 'system') return { ...original, content: textOf(message) };
  if (original.role === 'tool') {
    const result = original.content[0] as ResultPart;
    const output = content ? outputOf(content, result.output) : result.output;
    return {
      ...original,
      content: [{ ...result, toolCallId: message.tool_call_id ?? '', output }],
    };
  }

  const parts: PromptPart[] = original.content;
  const calls = parts.filter(isCall).map((call, index) => {
    const { id = call.toolCallId, function: target } = message.tool_calls?.[index] ?? {};
    const isSame = !target || target.arguments === jsonOf(call.input);
    return {
      ...call,
      toolCallId: id,
      input: isSame ? call.input : (JSON.parse(target.arguments) as unknown),
    };
  });
  const rest = content
    ? [...parts.filter((part) => part.type === 'reasoning'), ...content]
    : parts.filter((part) => !isCall(part));
  return { ...original, content: [...rest, ...calls] } as PromptMessage;
}

function outputOf(content: Part[], original?: ResultPart['output']): ResultPart['output'] {
  const [first] = content;
  if (first?.type !== 'text' || content.length > 1)
    return { type: 'content', value: content as OutputPart[] };
  const type = original?.type.startsWith('error') ? 'error-text' : 'text';
  return { ...original, type, value: first.text };
}
