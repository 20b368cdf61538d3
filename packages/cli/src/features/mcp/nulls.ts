// Many servers write null for a field that is absent. The SDK refuses such a message, or drops it
// and waits in vain, as early as in its transports. So the text is mended before they read it.
import { createParser, type EventSourceParser } from 'eventsource-parser';
import { isFields, parseJson } from '../../base/json.js';

/** These hold the tool's own data, in which a null means something. */
const VERBATIM = ['structuredContent', 'inputSchema'];

/** Text that is not JSON stays as it is. */
export function withoutNulls(json: string): string {
  const value = json.includes('null') ? parseJson(json) : undefined;
  return value === undefined ? json : JSON.stringify(prune(value));
}

function prune(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(prune);
  if (!isFields(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, field]) => field !== null)
      .map(([key, field]) => [key, VERBATIM.includes(key) ? field : prune(field)]),
  );
}

export async function fetchWithoutNulls(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  const type = response.headers.get('content-type') ?? '';
  if (response.status !== 200 || !response.body) return response;
  if (/json/i.test(type)) return new Response(withoutNulls(await response.text()), response);

  let parser: EventSourceParser;
  const mend = new TransformStream<string, Uint8Array>({
    start(stream) {
      const send = (text: string) => stream.enqueue(Buffer.from(text));
      parser = createParser({
        onEvent: ({ id, event, data }) => send(eventText({ id, event, data: withoutNulls(data) })),
        onRetry: (ms) => send(eventText({ retry: `${ms}` })),
      });
    },
    transform: (text) => parser.feed(text),
  });
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(mend);
  return new Response(events, response);
}

function eventText(fields: Record<string, string | undefined>): string {
  const lines = Object.entries(fields).flatMap(
    ([name, value]) => value?.split('\n').map((line) => `${name}: ${line}\n`) ?? [],
  );
  return `${lines.join('')}\n`;
}
