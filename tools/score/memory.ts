/**
 * Replays long runs of coding agents through `SessionCompactor`, one `prepare` before each reply,
 * and asks whether the agent could have gone on from that prompt. The runs use Claude Code's tools.
 *
 *   blind   edits whose old text the agent had seen, and would no longer have had whole
 *   files   of the 20 files changed last, those whose name is not in the prompt
 *   plan    open items of the agent's latest to-do list that are not there word for word
 *   billed  prompt tokens, those in an unchanged leading run of messages at a tenth, summary
 *           requests included; as a share of the same figure with no compaction
 *
 * The summary is canned and names nothing, so only what the package keeps by itself counts.
 */
import { SessionCompactor } from '@longhaul/compaction';
import { memo, Meter, size, SUMMARY, textOf, type Message } from './prompt-measures.js';
import {
  finish,
  percent,
  rows,
  strategy,
  verbose,
  type RecordedRun,
  type Score,
} from './shared.js';

const TARGETS = [
  { contextWindow: 32_000, limits: { blind: 12, files: 0, plan: 0, billed: 36 } },
  { contextWindow: 128_000, limits: { blind: 1, files: 0, plan: 0, billed: 67 } },
];

type Kind = 'blind' | 'files' | 'plan' | 'billed';
type Tallies = Record<Kind, { part: number; whole: number }>;

interface Arguments {
  file_path?: string;
  old_string?: string;
  new_string?: string;
  content?: string;
  todos?: { content: string; status: string }[];
}

const callsOf = ({ tool_calls: calls }: Message): Arguments[] =>
  (calls ?? []).map((call) => JSON.parse(call.function?.arguments ?? '{}') as Arguments);

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/** A message's words and its calls' arguments, without the escapes of JSON. */
const read = memo<Message, string>(new WeakMap(), (message) =>
  [textOf(message), ...stringsIn(callsOf(message))].join('\n'),
);

/** Lines long enough to be told apart, without their numbers and white space. */
const linesOf = memo<string, Set<string>>(new Map(), (text) => {
  const bare = text.split('\n').map((line) => line.replace(/^\s*\d+[→\t:|-]|\s/g, ''));
  return new Set(bare.filter((line) => line.length >= 20));
});

/** What the recorded agent has seen, changed and planned so far. */
class Memory {
  readonly seen = new Set<string>();
  readonly changed = new Set<string>();
  open: string[] = [];

  take(message: Message): void {
    for (const line of linesOf(read(message))) this.seen.add(line);
    for (const { file_path: path, new_string: edit, content, todos } of callsOf(message)) {
      if (Array.isArray(todos)) {
        this.open = todos.filter(({ status }) => status !== 'completed').map((it) => it.content);
      }
      const name = path?.split('/').at(-1);
      if (!name || (edit ?? content) === undefined) continue;
      this.changed.delete(name);
      this.changed.add(name);
    }
  }

  /** Each thing that `reply` needed, and whether `prompt` had it. */
  check(prompt: readonly Message[], reply: Message): [Kind, item: string, isThere: boolean][] {
    const texts = prompt.map(read).reverse();
    const has = (words: string) => texts.some((text) => text.includes(words));
    const hasLine = (line: string) => texts.some((text) => linesOf(text).has(line));
    const checks: ReturnType<Memory['check']> = [];
    for (const name of [...this.changed].slice(-20)) checks.push(['files', name, has(name)]);
    for (const item of this.open) checks.push(['plan', item, has(item)]);
    for (const { file_path: path = '', old_string: old = '' } of callsOf(reply)) {
      const needed = [...linesOf(old)].filter((line) => this.seen.has(line));
      if (needed.length > 0) checks.push(['blind', path, needed.every(hasLine)]);
    }
    return checks;
  }
}

let overflows = 0;

async function replay({ id, messages }: RecordedRun, contextWindow: number, tallies: Tallies) {
  const [ours, raw, memory] = [new Meter(read), new Meter(read), new Memory()];
  const compactor = new SessionCompactor({
    strategy,
    model: 'gpt-4o',
    contextWindow,
    summarize: async (request) => {
      ours.send(request.messages, { remember: false });
      return { text: SUMMARY };
    },
  });

  for (const [index, message] of messages.entries()) {
    if (message.role === 'assistant') {
      const history = messages.slice(0, index);
      const sent = (await compactor.prepare(history)).messages;
      if (size(sent, read) > contextWindow) verbose(++overflows, 'over the window', id, index);
      ours.send(sent);
      raw.send(history);
      for (const [kind, item, isThere] of memory.check(sent, message)) {
        tallies[kind].whole++;
        if (!isThere) verbose(++tallies[kind].part, kind, id, index, item);
      }
    }
    memory.take(message);
  }
  tallies.billed.part += ours.billed;
  tallies.billed.whole += raw.billed;
}

const runs = rows<RecordedRun>('runs.jsonl.gz').filter(({ messages }) =>
  messages.flatMap(callsOf).some((args) => args.old_string),
);
const scores: Score[] = [];
for (const { contextWindow, limits } of TARGETS) {
  const none = () => ({ part: 0, whole: 0 });
  const tallies: Tallies = { blind: none(), files: none(), plan: none(), billed: none() };
  for (const run of runs) {
    if (size(run.messages, read) > contextWindow) await replay(run, contextWindow, tallies);
  }
  for (const kind of Object.keys(tallies) as Kind[]) {
    const { part, whole } = tallies[kind];
    if (whole === 0) continue;
    const value = percent(part, whole);
    const text = `${contextWindow / 1000}k ${kind} ${value}% (<=${limits[kind]})`;
    scores.push([text, value <= limits[kind]]);
  }
}
finish([[`over the window ${overflows} (none)`, overflows === 0 && runs.length > 0], ...scores]);
