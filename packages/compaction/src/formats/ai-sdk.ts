/** The AI SDK's prompt, as a model is given it. One message holds all the results of a step. */
import { textOf } from '../history/text.js';
import type { ContentPart, Message } from '../messages.js';
import type { OutputPart, PromptMessage, PromptPart, ResultPart } from './ai-sdk-types.js';
import {
  callView,
  jsonOf,
  mediaView,
  replyView,
  resultView,
  revisedInput,
  textView,
  type Format,
  type Show,
  type View,
} from './format.js';

type Part = PromptPart | OutputPart;

const SIGNED = [
  'signature',
  'redactedData',
  'reasoningEncryptedContent',
  'itemId',
  'reasoning_details',
];

const splitResults = (prompt: readonly PromptMessage[]): PromptMessage[] =>
  prompt.flatMap((message): PromptMessage[] =>
    message.role === 'tool'
      ? message.content.map((part) => ({ ...message, content: [part] }))
      : [message],
  );

/** The format of the messages of `prompt`. */
export function aiSdk(
  prompt: readonly PromptMessage[],
): Format<PromptMessage, PromptMessage, Part> {
  const parts = prompt.flatMap(({ content }): PromptPart[] =>
    typeof content === 'string' ? [] : content,
  );
  const callIds = new Set(parts.filter(isCall).map((call) => call.toolCallId));
  return {
    split: splitResults,
    view(message, show) {
      if (message.role === 'system') return { role: 'system', content: message.content };
      if (message.role !== 'tool') return speechView(message.role, message.content, show);
      const [part] = message.content;
      // What answers one of the provider's own tools has no call to pair with, and passes as it is.
      if (part?.type !== 'tool-result' || !callIds.has(part.toolCallId))
        return { role: 'function', content: '' };
      const { toolCallId, output } = part;
      return resultView(toolCallId, outputView(output, show), /^error|denied/.test(output.type));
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
    withoutReasoning(reply) {
      if (reply.role !== 'assistant') return reply;
      // OpenAI ignores voided reasoning, but refuses the work of its own tools without it.
      const isItem = ({ type, providerOptions = {} }: PromptPart) =>
        type === 'reasoning' && Object.values(providerOptions).some(({ itemId }) => itemId);
      const hasWork = reply.content.some((part) => part.type === 'tool-call' && !isCall(part));
      if (hasWork && reply.content.some(isItem)) return reply;
      const content = reply.content.filter(({ type }) => type !== 'reasoning');
      // The provider finds the work of its own tools by their ids.
      const isHosted = (part: PromptPart) => part.type !== 'text' && !isCall(part);
      return unsigned({
        ...reply,
        content: content.map((part) => (isHosted(part) ? part : unsigned(part))),
      });
    },
    join(messages) {
      const joined: PromptMessage[] = [];
      for (const message of messages) {
        const last = joined.at(-1);
        if (message.role !== 'tool' || last?.role !== 'tool') joined.push(message);
        else
          joined[joined.length - 1] = { ...last, content: [...last.content, ...message.content] };
      }
      return joined;
    },
  };
}

/** A call that the caller runs. Those that the provider runs stand in the reply like text. */
function isCall(part: PromptPart): part is Extract<PromptPart, { type: 'tool-call' }> {
  return part.type === 'tool-call' && !part.providerExecuted;
}

function speechView(role: string, parts: PromptPart[], show: Show<Part>): View {
  const said = parts.filter((part) => part.type !== 'reasoning' && !isCall(part));
  const content = said.map((part) => show(part, partView(part)));
  if (role !== 'assistant') return { role, content };
  return replyView(
    content,
    parts.filter(isCall).map((call) => callView(call.toolCallId, call.toolName, call.input)),
    parts.flatMap((part) => (part.type === 'reasoning' ? part.text : [])),
    [...new Set(parts.flatMap(signaturesOf))],
  );
}

function outputView(output: ResultPart['output'], show: Show<Part>): Message['content'] {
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
    const revised = message.tool_calls?.[index];
    return {
      ...call,
      toolCallId: revised?.id ?? call.toolCallId,
      input: revisedInput(call.input, revised),
    };
  });
  const rest = content
    ? [...parts.filter((part) => part.type === 'reasoning'), ...keepingMarker(parts, content)]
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

/** Text that was clipped is a new part, and takes over the cache marker of the old one. */
function keepingMarker(parts: PromptPart[], content: Part[]): Part[] {
  const lost = parts.filter((part) => part.type === 'text' && !content.includes(part));
  const markers = lost.flatMap(({ providerOptions = {} }) =>
    Object.entries(providerOptions).filter(([, options]) => options.cacheControl),
  );
  const [provider, options] = markers.at(-1) ?? [];
  const heir = content.findLast((part) => !parts.includes(part as PromptPart));
  if (!provider || !heir) return content;
  const providerOptions = { [provider]: { cacheControl: options?.cacheControl } };
  return content.map((part) => (part === heir ? { ...part, providerOptions } : part));
}

/** What the providers keep of a reply's signed reasoning, on any of its parts. */
function signaturesOf({ type, providerOptions = {} }: PromptPart): string[] {
  const fields = type === 'reasoning' ? SIGNED : ['reasoning_details'];
  return Object.values(providerOptions).flatMap((options) =>
    fields.flatMap((field) => (options[field] ? [jsonOf(options[field])] : [])),
  );
}

/** OpenAI refuses the id of an item whose reasoning is gone, and OpenRouter has copies on calls. */
function unsigned<Holder extends Pick<PromptPart, 'providerOptions'>>(holder: Holder): Holder {
  if (!holder.providerOptions) return holder;
  const entries = Object.entries(holder.providerOptions).map(
    ([provider, { itemId, reasoning_details, ...options }]) => [provider, options] as const,
  );
  return { ...holder, providerOptions: Object.fromEntries(entries) };
}
