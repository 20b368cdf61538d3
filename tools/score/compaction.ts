/**
 * Replays long recorded runs through `SessionCompactor`, one `prepare` before each assistant message.
 *
 *   broken  requests that are over the window, pair calls and results wrongly, or have lost the
 *           first or latest user message or the latest tool calls
 *   names   paths and identifiers that the recorded agent used in its next call, had seen earlier,
 *           and would no longer have had in its prompt; per 1,000 that it used again
 *   lines   the same for whole lines of text, such as the old text of an edit
 *   billed  prompt tokens, those in an unchanged leading run of messages at a tenth (prompt
 *           caching), summary requests included; as a share of the same figure with no compaction
 *
 * The limits on names and lines are floors, not aims: a mere list of words scores well on them, and
 * helps no model. memory.ts measures what a model needs.
 *
 * The summary is canned and names nothing, so only what the package keeps by itself counts.
 */
import { SessionCompactor } from '@longhaul/compaction';
import { argumentsOf, fault, flat, lines, Meter, names, size, SUMMARY } from './prompt-measures.js';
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
  { contextWindow: 16_000, limits: { names: 25, lines: 120, billed: 55 } },
  { contextWindow: 32_000, limits: { names: 15, lines: 70, billed: 45 } },
];

interface Facts {
  kind: 'names' | 'lines';
  find: (text: string) => Set<string>;
  needed: number;
  lost: number;
}

let broken = 0;
let requests = 0;

/** Adds one run's needed and lost facts to `facts`, and gives its bill with and without compaction. */
async function replay({ id, messages }: RecordedRun, contextWindow: number, facts: Facts[]) {
  const [ours, raw, seen] = [new Meter(), new Meter(), new Set<string>()];
  const compactor = new SessionCompactor({
    strategy,
    model: 'gpt-4o',
    contextWindow,
    summarize: async (request) => {
      if (size(request.messages) > contextWindow)
        verbose(++broken, id, 'summary request over the window');
      ours.send(request.messages, { remember: false });
      return { text: SUMMARY };
    },
  });

  for (const [index, message] of messages.entries()) {
    if (message.role === 'assistant') {
      const history = messages.slice(0, index);
      const sent = (await compactor.prepare(history)).messages;
      const problem = fault(sent, history, contextWindow);
      if (problem) verbose(++broken, id, index, problem);
      requests++;
      ours.send(sent);
      raw.send(history);
      for (const fact of facts) {
        const used = [...fact.find(argumentsOf(message))].filter((item) => seen.has(item));
        fact.needed += used.length;
        fact.lost += used.filter((item) => !sent.some((m) => fact.find(flat(m)).has(item))).length;
      }
    }
    for (const { find } of facts) for (const item of find(flat(message))) seen.add(item);
  }
  return { ours: ours.billed, raw: raw.billed };
}

const runs = rows<RecordedRun>('runs.jsonl.gz').filter(
  (run) => JSON.stringify(run.messages).length > 80_000,
);
const scores: Score[] = [];
for (const { contextWindow, limits } of TARGETS) {
  const facts: Facts[] = [
    { kind: 'names', find: names, needed: 0, lost: 0 },
    { kind: 'lines', find: lines, needed: 0, lost: 0 },
  ];
  const billed = { ours: 0, raw: 0 };
  for (const run of runs) {
    const end = run.messages.findLastIndex((message) => message.role === 'assistant');
    if (size(run.messages.slice(0, end)) < 1.25 * contextWindow) continue;
    const { ours, raw } = await replay(run, contextWindow, facts);
    billed.ours += ours;
    billed.raw += raw;
  }

  const report = (kind: keyof typeof limits, unit: string, value: number) =>
    scores.push([
      `${contextWindow / 1000}k ${kind} ${value}${unit} (<=${limits[kind]})`,
      value <= limits[kind],
    ]);
  for (const { kind, needed, lost } of facts) report(kind, ' lost', percent(10 * lost, needed));
  report('billed', '%', percent(billed.ours, billed.raw));
}
finish([[`broken ${broken}/${requests} (none)`, broken === 0], ...scores]);
