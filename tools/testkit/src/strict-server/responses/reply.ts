import { randomUUID } from 'node:crypto';
import { halves, namedEvent, type Answer, type Stream } from '../protocol.js';
import type { ResponsesRequest } from './request.js';

const INCOMPLETE: Record<string, string | undefined> = {
  length: 'max_output_tokens',
  content_filter: 'content_filter',
};

type Event = { type: string; [field: string]: unknown };

/** An item, how it differs when it is announced, and the events before and after its last delta. */
interface Written {
  item: { id: string; [field: string]: unknown };
  empty: object;
  filling: Event[];
  done: Event[];
}

const deltas = (name: string, text: string, place = {}): Event[] =>
  halves(text).map((delta) => ({ type: `${name}.delta`, ...place, delta }));

function reasoningItem(id: string, request: ResponsesRequest, answer: Answer): Written {
  const text = (request.reasoning?.summary && answer.reasoning) || '';
  const part = { type: 'summary_text', text };
  const place = { summary_index: 0 };
  const isIncluded = request.include?.includes('reasoning.encrypted_content');
  const encrypted = isIncluded ? answer.signature : undefined;
  const item = { id, type: 'reasoning', summary: text ? [part] : [], encrypted_content: encrypted };
  const empty = { summary: [], encrypted_content: undefined };
  if (!text) return { item, empty, filling: [], done: [] };
  return {
    item,
    empty,
    filling: [
      { type: 'reasoning_summary_part.added', ...place, part: { ...part, text: '' } },
      ...deltas('reasoning_summary_text', text, place),
    ],
    done: [
      { type: 'reasoning_summary_text.done', ...place, text },
      { type: 'reasoning_summary_part.done', ...place, part },
    ],
  };
}

function messageItem(id: string, text: string, phase: string): Written {
  const part = { type: 'output_text', annotations: [], text };
  const place = { content_index: 0 };
  return {
    item: { id, type: 'message', status: 'completed', role: 'assistant', phase, content: [part] },
    empty: { status: 'in_progress', content: [] },
    filling: [
      { type: 'content_part.added', ...place, part: { ...part, text: '' } },
      ...deltas('output_text', text, place),
    ],
    done: [
      { type: 'output_text.done', ...place, text },
      { type: 'content_part.done', ...place, part },
    ],
  };
}

function callItem(suffix: string, call: Answer['calls'][number], isCustom: boolean): Written {
  const [prefix, type, field] = isCustom
    ? ['ctc', 'custom_tool_call', 'input']
    : ['fc', 'function_call', 'arguments'];
  const { id, name, arguments: text } = call;
  return {
    item: {
      id: `${prefix}_${suffix}`,
      type,
      status: 'completed',
      call_id: id,
      name,
      [field]: text,
    },
    empty: { status: 'in_progress', [field]: '' },
    filling: deltas(`${type}_${field}`, text),
    done: [{ type: `${type}_${field}.done`, [field]: text }],
  };
}

function write(request: ResponsesRequest, answer: Answer): Written[] {
  const { reasoning, text, calls, finish } = answer;
  // Unique beyond this server's life, as a session may be resumed against another.
  const unique = randomUUID().slice(-12);
  const suffix = reasoning === undefined ? unique : `after_rs_${unique}`;
  const phase = calls.length > 0 ? 'commentary' : 'final_answer';
  const isCustom = (name: string) =>
    request.tools?.some((tool) => tool.name === name && tool.type === 'custom') ?? false;
  const written = [
    ...(text ? [messageItem(`msg_${suffix}`, text, phase)] : []),
    ...calls.map((call, index) => callItem(`${index}_${suffix}`, call, isCustom(call.name))),
  ];
  const last = written.at(-1);
  if (last && INCOMPLETE[finish]) last.item.status = 'incomplete';
  if (reasoning !== undefined) written.unshift(reasoningItem(`rs_${unique}`, request, answer));
  return written;
}

export function whole(request: ResponsesRequest, answer: Answer, written = write(request, answer)) {
  const { serial, finish, tokens, usage, voided } = answer;
  const reason = INCOMPLETE[finish];
  return {
    id: `resp_${serial}`,
    object: 'response',
    created_at: 0,
    model: request.model,
    status: reason ? 'incomplete' : 'completed',
    error: null,
    incomplete_details: reason ? { reason } : null,
    output: written.map(({ item }) => item),
    input_transformations: voided.map(({ path, cause }) => ({
      id: path,
      type: 'reasoning',
      action: 'removed',
      reason: `${cause}_mismatch`,
    })),
    usage:
      usage === false
        ? null
        : {
            input_tokens: tokens.prompt,
            input_tokens_details: {
              cached_tokens: tokens.read,
              cache_write_tokens: tokens.written,
            },
            output_tokens: tokens.output,
            output_tokens_details: { reasoning_tokens: tokens.reasoning },
            total_tokens: tokens.prompt + tokens.output,
            ...usage,
          },
  };
}

export function stream(request: ResponsesRequest, answer: Answer): Stream {
  const written = write(request, answer);
  const response = whole(request, answer, written);
  const begun = {
    ...response,
    status: 'in_progress',
    incomplete_details: null,
    output: [],
    usage: null,
  };
  const content: Event[] = [{ type: 'created', response: begun }];
  let pending: Event[] = [];
  for (const [index, { item, empty, filling, done }] of written.entries()) {
    const placed = (event: Event) => ({ ...event, output_index: index, item_id: item.id });
    const added = { type: 'output_item.added', output_index: index, item: { ...item, ...empty } };
    content.push(...pending, added, ...filling.map(placed));
    pending = [...done.map(placed), { type: 'output_item.done', output_index: index, item }];
  }
  let sequence = 0;
  const send = (event: Event) =>
    namedEvent({ ...event, type: `response.${event.type}`, sequence_number: sequence++ });
  const closing = [...pending, { type: response.status, response }];
  return { content: content.map(send), closing: closing.map(send) };
}
