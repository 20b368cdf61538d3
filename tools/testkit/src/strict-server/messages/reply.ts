import { halves, namedEvent, type Answer, type Stream } from '../protocol.js';
import type { MessagesRequest } from './request.js';

const STOP_REASONS: Record<string, string | undefined> = {
  stop: 'end_turn',
  tool_calls: 'tool_use',
  length: 'max_tokens',
  content_filter: 'refusal',
};

/** A block as it starts in a stream, the deltas that fill it, and the result. */
interface Written {
  start: object;
  deltas: object[];
  block: object;
}

function write({ reasoning, redacted, signature, text, calls }: Answer): Written[] {
  const written: Written[] = [];
  if (reasoning !== undefined && redacted) {
    const block = { type: 'redacted_thinking', data: signature };
    written.push({ start: block, deltas: [], block });
  } else if (reasoning !== undefined) {
    written.push({
      start: { type: 'thinking', thinking: '', signature: '' },
      deltas: [
        ...halves(reasoning).map((thinking) => ({ type: 'thinking_delta', thinking })),
        { type: 'signature_delta', signature },
      ],
      block: { type: 'thinking', thinking: reasoning, signature },
    });
  }
  if (text) {
    const deltas = halves(text).map((half) => ({ type: 'text_delta', text: half }));
    written.push({ start: { type: 'text', text: '' }, deltas, block: { type: 'text', text } });
  }
  for (const { id, name, arguments: json } of calls) {
    const start = { type: 'tool_use', id, name, input: {} };
    const pieces = json === '{}' ? [''] : halves(json);
    const deltas = pieces.map((half) => ({ type: 'input_json_delta', partial_json: half }));
    written.push({ start, deltas, block: { ...start, input: parsed(json) } });
  }
  return written;
}

/** Outside a stream, a call that was cut off has no input. */
function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return {};
  }
}

export function whole({ model }: MessagesRequest, answer: Answer) {
  const { serial, finish, tokens, usage, voided } = answer;
  return {
    id: `msg_${serial}`,
    type: 'message',
    role: 'assistant',
    model,
    content: write(answer).map(({ block }) => block),
    stop_reason: STOP_REASONS[finish] ?? finish,
    stop_sequence: null,
    ...(voided.length > 0 && {
      input_transformations: voided.map(({ path, cause }) => ({
        type: 'thinking_dropped',
        path,
        reason: `${cause}_binding_mismatch`,
      })),
    }),
    usage:
      usage === false
        ? undefined
        : {
            input_tokens: tokens.prompt - tokens.read - tokens.written,
            cache_read_input_tokens: tokens.read,
            cache_creation_input_tokens: tokens.written,
            cache_creation: {
              ephemeral_5m_input_tokens: tokens.written - tokens.writtenForHour,
              ephemeral_1h_input_tokens: tokens.writtenForHour,
            },
            output_tokens: tokens.output,
            ...usage,
          },
  };
}

export function stream(request: MessagesRequest, answer: Answer): Stream {
  const { usage, stop_reason, ...rest } = whole(request, answer);
  const message = {
    ...rest,
    content: [],
    stop_reason: null,
    usage: usage && { ...usage, output_tokens: 1 },
  };
  const blocks = write(answer).flatMap(({ start, deltas }, index) => [
    { type: 'content_block_start', index, content_block: start },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ]);
  const lastStop = blocks.splice(-1);
  const ending = {
    type: 'message_delta',
    delta: { stop_reason, stop_sequence: null },
    usage: usage && { output_tokens: usage.output_tokens },
  };
  return {
    content: [{ type: 'message_start', message }, { type: 'ping' }, ...blocks].map(namedEvent),
    closing: [...lastStop, ending, { type: 'message_stop' }].map(namedEvent),
  };
}
