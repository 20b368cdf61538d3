/** How the compaction scorers read a prompt. They count with tiktoken, not with the code under test. */
import { get_encoding } from 'tiktoken';

export interface Message {
  role: string;
  content?: string | readonly { type: string; text?: string }[] | null;
  tool_call_id?: string;
  tool_calls?: readonly { id: string; function?: { name: string; arguments: string } }[] | null;
}

type Prompt = readonly Message[];

const encoding = get_encoding('o200k_base');

/** What the summariser always answers. */
export const SUMMARY =
  '## Progress\n' + 'The work went on as planned and nothing more needs saying here. '.repeat(20);

export function memo<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  compute: (key: Key) => Value,
): (key: Key) => Value {
  return (key) => {
    const value = cache.get(key) ?? compute(key);
    cache.set(key, value);
    return value;
  };
}

export function textOf({ content }: Message): string {
  return typeof content === 'string'
    ? content
    : (content ?? []).map((part) => part.text ?? '').join('');
}

export function argumentsOf({ tool_calls: calls }: Message): string {
  return (calls ?? [])
    .map((call) => `${call.function?.name} ${call.function?.arguments}`)
    .join('\n');
}

export const flat = memo<Message, string>(
  new WeakMap(),
  (message) => `${textOf(message)}\n${argumentsOf(message)}`,
);

/** In slices, because tiktoken is quadratic on a long run of one character. */
const tokens = memo<string, number>(new Map(), (text) => {
  const slices: string[] = text.match(/[^]{1,4000}/g) ?? [];
  return slices.reduce((sum, slice) => sum + encoding.encode_ordinary(slice).length, 4);
});

export function size(prompt: Prompt, read = flat): number {
  return prompt.reduce((sum, message) => sum + tokens(read(message)), 0);
}

/** Paths and identifiers of eight characters or more. */
export const names = memo<string, Set<string>>(new Map(), (text) => {
  const words = text.replace(/\\[nt]/g, ' ').match(/[A-Za-z_][\w-]{7,}(?:\.[a-z]{1,4}\b)?/g) ?? [];
  return new Set(words.filter((word) => /[_.]|[a-z][A-Z]/.test(word)));
});

/** Lines of thirty characters or more, without their spacing, escapes and line numbers. */
export const lines = memo<string, Set<string>>(new Map(), (text) => {
  const bare = text
    .split(/\n|\\n/)
    .map((line) => line.replace(/\\t|[\\\s]/g, '').replace(/^\d+[:|]?/, ''));
  return new Set(bare.filter((line) => line.length >= 30));
});

function pairsUp(prompt: Prompt): boolean {
  let open = new Set<string | undefined>();
  for (const { role, tool_call_id: id, tool_calls: calls } of prompt) {
    if (role === 'tool' ? !open.delete(id) : open.size > 0) return false;
    if (role !== 'tool') open = new Set(calls?.map((call) => call.id));
  }
  return open.size === 0;
}

/** What is wrong with sending `sent` for `history`, if anything. */
export function fault(sent: Prompt, history: Prompt, contextWindow: number): string | undefined {
  if (size(sent) > contextWindow) return 'over the window';
  if (!pairsUp(sent)) return 'calls and results do not pair up';

  const asked = history.filter((message) => message.role === 'user');
  const pinned = asked.filter((_, index) => index === 0 || index === asked.length - 1);
  const isSent = (message: Message) => sent.some((m) => textOf(m).includes(textOf(message)));
  if (size(pinned) < contextWindow / 4 && !pinned.every(isSent)) return 'lost a user message';

  const last = history.at(-1);
  const hasResult = sent.some((message) => message.tool_call_id === last?.tool_call_id);
  return last?.role === 'tool' && !hasResult ? 'lost the latest tool loop' : undefined;
}

/** Bills prompts as a provider with a cache does: an unchanged run of leading messages at a tenth. */
export class Meter {
  billed = 0;
  #previous: string[] = [];

  /** `read` gives the text of a message. */
  constructor(readonly read = flat) {}

  send(prompt: Prompt, { remember = true } = {}): void {
    const texts = prompt.map(this.read);
    const changed = texts.findIndex((text, index) => text !== this.#previous[index]);
    const cached = changed < 0 ? prompt : prompt.slice(0, changed);
    this.billed += size(prompt, this.read) - 0.9 * size(cached, this.read);
    if (remember) this.#previous = texts;
  }
}
