import { LIMITS, type Transcript, Unreadable } from '../transcript.js';
import { JsonReader } from './json-reader.js';
import { isObject, isTool, readMessage } from './message.js';

const isConversation = (value: unknown) =>
  Array.isArray(value) || (isObject(value) && 'messages' in value && !('role' in value));

/** OpenAI chat messages: an array, a request object, or one message a line. */
export function readOpenAI(text: string): Transcript {
  const reader = new JsonReader(text);
  const documents = [...reader.values()];
  const [first, second] = documents;
  if (!first) throw new Unreadable('it is empty.');
  if (!isConversation(first.value)) return { messages: readMessages(documents) };
  if (second) {
    throw new Unreadable(
      'more follows a whole conversation. If each line is one, pick a line: ' +
        'tail -n 1 FILE | longhaul inspect -',
      second.line,
    );
  }

  const request = isObject(first.value) ? first.value : { messages: first.value };
  const { messages, model } = request;
  if (!Array.isArray(messages)) throw new Unreadable('"messages" is not a list.', first.line);
  if (messages.length === 0) throw new Unreadable('it has no messages.', first.line);

  const tools = request.tools ?? legacyTools(request.functions);
  if (!Array.isArray(tools) || !tools.every(isTool)) {
    const problem = '"tools" is not a list of tools, each with a "function" that has a "name".';
    throw new Unreadable(problem, reader.lineOf(tools) ?? first.line);
  }
  const lineOf = (value: unknown) => reader.lineOf(value) ?? reader.lineOf(messages);
  return {
    messages: readMessages(messages.map((value: unknown) => ({ value, line: lineOf(value) }))),
    tools,
    model: typeof model === 'string' && model !== '' ? model : undefined,
  };
}

const legacyTools = (functions: unknown) =>
  Array.isArray(functions)
    ? functions.map((body: unknown) => ({ type: 'function', function: body }))
    : [];

function readMessages(entries: { value: unknown; line?: number }[]) {
  checkLength(entries.length);
  return entries.map(({ value, line }, index) => {
    try {
      return readMessage(value);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      throw new Unreadable(`message ${index + 1} ${error.message}`, line);
    }
  });
}

export function checkLength(messages: number): void {
  if (messages <= LIMITS.messages) return;
  const [count, limit] = [messages, LIMITS.messages].map((n) => n.toLocaleString('en'));
  throw new Unreadable(`it has ${count} messages, and the limit is ${limit}.`);
}
