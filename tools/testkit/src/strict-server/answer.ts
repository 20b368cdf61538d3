/** Turns a scripted reply into what goes over the wire. */
import type { ServerResponse } from 'node:http';
import { countText } from './count.js';
import { sign, type Prompt } from './prompt.js';
import type { Answer, Protocol } from './protocol.js';
import { Refusal } from './refusal.js';
import type { ReceivedRequest, ScriptedReply } from './script.js';

const EVENT_STREAM = { 'content-type': 'text/event-stream' };

export interface Occasion {
  request: ReceivedRequest;
  prompt: Prompt;
  serial: number;
  writtenForHour: number;
}

export function answerOf(scripted: ScriptedReply, occasion: Occasion): Answer {
  const { request, prompt, serial, writtenForHour } = occasion;
  const limit = request.max_completion_tokens ?? request.max_tokens ?? Infinity;
  const reply: ScriptedReply =
    (scripted.reasoningTokens ?? -1) >= limit
      ? { reasoning: scripted.reasoning ?? '', reasoningTokens: limit, finish: 'length' }
      : scripted;
  const calls = (reply.calls ?? []).map(({ name, args = {}, id }, index) => ({
    id: id ?? `call_${serial}_${index}`,
    name,
    arguments: typeof args === 'string' ? args : JSON.stringify(args),
  }));
  const { reasoning = '', reasoningTokens = countText(reasoning) } = reply;
  const shown = countText([reply.text, ...calls.map((call) => call.arguments)].join(''));
  return {
    ...reply,
    calls,
    finish: reply.finish ?? (calls.length > 0 ? 'tool_calls' : 'stop'),
    signature: sign(prompt, request.model, reasoning, reasoningTokens),
    serial,
    voided: prompt.voided,
    tokens: {
      prompt: request.promptTokens,
      read: request.cachedTokens,
      written: request.cacheWriteTokens,
      writtenForHour,
      output: reasoningTokens + shown,
      reasoning: reasoningTokens,
    },
  };
}

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

export function sendAnswer<Body extends object>(
  response: ServerResponse,
  protocol: Protocol<Body>,
  body: Body,
  answer: Answer,
): void {
  const { error, raw, cut, stall } = answer;
  if (error) {
    const { status, message = `Scripted ${status}.`, headers } = error;
    const usual =
      protocol.api === 'messages'
        ? protocol.error(new Refusal(message, undefined, status))
        : { error: { message } };
    return sendJson(response, status, error.body ?? usual, headers);
  }
  if (raw !== undefined) return void response.writeHead(200, EVENT_STREAM).end(raw);
  if (!('stream' in body && body.stream)) {
    if (cut) response.destroy();
    else if (!stall) sendJson(response, 200, protocol.whole(body, answer));
    return;
  }
  const { content, closing } = protocol.stream(body, answer);
  const half = content.slice(0, -1).join('');
  response.writeHead(200, EVENT_STREAM);
  if (stall) response.write(content.join(''));
  else if (cut === 'reset') response.write(half, () => response.destroy());
  else if (cut) response.end(cut === 'error' ? half + protocol.overloaded : half);
  else response.end([...content, ...closing].join(''));
}
