// Many servers write null for a field that is absent. The SDK refuses such a message, or drops it
// and waits in vain, as early as in its transports. So the text is mended before they read it.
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

  let begun = '';
  const byLine = new TransformStream<string, Uint8Array>({
    transform(text, stream) {
      const end = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1;
      if (end === 0) return void (begun += text);
      const lines = begun + text.slice(0, end);
      begun = text.slice(end);
      stream.enqueue(Buffer.from(lines.replace(/(?<=^data:)[^\r\n]+/gm, withoutNulls)));
    },
  });
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(byLine);
  return new Response(events, response);
}
