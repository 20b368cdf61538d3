import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { ChatRequest, ScriptedError, ScriptedReply } from './script.js';

export interface Answer extends Omit<ScriptedReply, 'calls' | 'usage'> {
  calls: { id: string; type: 'function'; function: { name: string; arguments: string } }[];
  usage?: object;
}

const EVENT_STREAM = { 'content-type': 'text/event-stream' };

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

export function sendError(response: ServerResponse, error: ScriptedError): void {
  const { status, message = `Scripted ${status}.`, body = { error: { message } }, headers } = error;
  sendJson(response, status, body, headers);
}

export function sendAnswer(response: ServerResponse, request: ChatRequest, answer: Answer): void {
  if (answer.error) sendError(response, answer.error);
  else if (answer.raw !== undefined) response.writeHead(200, EVENT_STREAM).end(answer.raw);
  else if (request.stream) sendStream(response, request, answer);
  else if (answer.cut) response.destroy();
  else if (!answer.stall) sendWhole(response, request, answer);
}

function sendWhole(response: ServerResponse, request: ChatRequest, answer: Answer): void {
  const { text, reasoning, calls, usage } = answer;
  const message = {
    role: 'assistant',
    content: text ?? (calls.length > 0 ? null : ''),
    reasoning_content: reasoning,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  const choices = [{ index: 0, message, finish_reason: finishOf(answer) }];
  sendJson(response, 200, { ...envelope(request, 'chat.completion'), choices, usage });
}

function sendStream(response: ServerResponse, request: ChatRequest, answer: Answer): void {
  const shared = envelope(request, 'chat.completion.chunk');
  const event = (fields: object) => `data: ${JSON.stringify({ ...shared, ...fields })}\n\n`;
  const choice = (delta: object, finish: string | null = null) =>
    event({ choices: [{ index: 0, delta, finish_reason: finish }] });
  const events = deltasOf(answer).map((delta) => choice(delta));

  response.writeHead(200, EVENT_STREAM);
  if (answer.stall) {
    response.write(events.join(''));
  } else if (answer.cut === 'reset') {
    response.write(events.slice(0, -1).join(''), () => response.destroy());
  } else if (answer.cut) {
    response.end(events.slice(0, -1).join(''));
  } else {
    events.push(choice({}, finishOf(answer)));
    if (request.stream_options?.include_usage && answer.usage) {
      events.push(event({ choices: [], usage: answer.usage }));
    }
    response.end(`${events.join('')}data: [DONE]\n\n`);
  }
}

/** Each text comes in two halves, so that a client has to join them and a cut falls inside one. */
function deltasOf({ reasoning, text, calls }: Answer): object[] {
  return [
    { role: 'assistant' },
    ...halves(reasoning).map((half) => ({ reasoning_content: half })),
    ...halves(text).map((half) => ({ content: half })),
    ...calls.flatMap((call, index) => [
      { tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: '' } }] },
      ...halves(call.function.arguments).map((half) => ({
        tool_calls: [{ index, function: { arguments: half } }],
      })),
    ]),
  ];
}

function halves(text = ''): string[] {
  const characters = [...text];
  const first = characters.splice(0, Math.ceil(characters.length / 2));
  return [first.join(''), characters.join('')].filter(Boolean);
}

function finishOf({ finish, calls }: Answer): string {
  return finish ?? (calls.length > 0 ? 'tool_calls' : 'stop');
}

function envelope({ model }: ChatRequest, object: string) {
  return { id: `chatcmpl-${randomUUID()}`, object, created: 0, model };
}
