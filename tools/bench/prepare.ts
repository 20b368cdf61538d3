import { SessionCompactor, type Message } from '@longhaul/compaction';
import type { Figure } from './figure.js';

const OPTIONS = {
  model: 'gpt-4o',
  contextWindow: 128_000,
  summarize: async () => ({ text: 'Notes.' }),
};
/** Enough for several compactions, whose cost belongs in the mean. */
const STEPS = 1000;
const ROUNDS = 3;

/** A call and about 300 tokens of output, like no other step's. */
function step(n: number): Message[] {
  const id = `call_${n}`;
  const args = JSON.stringify({ command: `grep -n total src/module_${n}.ts` });
  const line = (i: number) => `${i}: const total_${n % 97} = sumLines(order, ${n + i});`;
  return [
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ id, type: 'function', function: { name: 'bash', arguments: args } }],
    },
    {
      role: 'tool',
      tool_call_id: id,
      content: Array.from({ length: 18 }, (_, i) => line(i)).join('\n'),
    },
  ];
}

function historyOf(length: number): Message[] {
  const history: Message[] = [
    { role: 'system', content: 'You are a coding agent.' },
    { role: 'user', content: 'Find where totals are rounded.' },
  ];
  while (history.length < length) history.push(...step(history.length));
  return history;
}

async function cpuMs(work: () => Promise<unknown>): Promise<number> {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

type Timings = Record<'step' | 'resume', number>;

/** The mean for a step, and the first `prepare` of a restored compactor, from a history of `length`. */
async function measure(length: number): Promise<Timings> {
  const history = historyOf(length);
  const compactor = new SessionCompactor(OPTIONS);
  await compactor.prepare(history);

  const [state, copy] = [compactor.toJSON(), structuredClone(history)];
  const resume = await cpuMs(() => new SessionCompactor({ ...OPTIONS, state }).prepare(copy));

  const steps = Array.from({ length: STEPS }, (_, i) => step(length + i));
  const total = await cpuMs(async () => {
    for (const messages of steps) {
      history.push(...messages);
      await compactor.prepare(history);
    }
  });
  return { step: total / STEPS, resume };
}

export default async function prepare(): Promise<Figure[]> {
  const rounds: Record<'short' | 'long', Timings>[] = [];
  for (let i = 0; i < ROUNDS; i++)
    rounds.push({ short: await measure(1000), long: await measure(10_000) });

  const compare = (kind: 'step' | 'resume', title: string, factor: number): Figure => {
    const short = Math.min(...rounds.map((round) => round.short[kind]));
    const long = Math.min(...rounds.map((round) => round.long[kind]));
    return {
      measure: `${title}, at 10,000 messages`,
      value: `${long.toFixed(2)} ms`,
      baseline: `at 1,000 messages: ${short.toFixed(2)} ms`,
      target: `within ${factor}×`,
      met: long <= factor * short,
    };
  };
  return [
    compare('step', '`prepare` with one step appended', 2),
    compare('resume', 'First `prepare` from restored state', 12),
  ];
}
