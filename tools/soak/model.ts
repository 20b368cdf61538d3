import { startStrictServer, type ChatMessage, type Turn } from '@longhaul/testkit';

/** So that the soak's own processes can be told from all others. */
export const SERVER_COMMAND = `sleep 86400.${process.pid}`;
const SERVER_EVERY = 60;
const FAULT_RATE = 0.02;

const batchIn = (text: unknown) => Number(/batch\.sh (\d+)/.exec(String(text))?.[1] ?? 0);
export const batchOf = (message?: ChatMessage) =>
  batchIn(message?.tool_calls?.[0]?.function.arguments);

interface Options {
  random(): number;
  /** `isLast` is for the reply with which a task ends. */
  onRequest(batch: number, isLast: boolean): void;
}

/** A model that keeps no count of its own: were a step lost, it would ask for that batch again. */
export async function startModel({ random, onRequest }: Options) {
  const counts = { faults: 0, withoutTask: 0 };

  function nextTurn({ messages }: { messages: ChatMessage[] }): Turn {
    const said = JSON.stringify(messages.filter(({ role }) => role === 'user'));
    const [, first, last] = /Your task:\\n\\nRun batches (\d+) to (\d+)/.exec(said) ?? [];
    if (!first)
      return { error: { status: 400, message: `No task, ${++counts.withoutTask} times` } };
    const batch = batchOf(messages.findLast(({ tool_calls }) => tool_calls)) + 1;
    const next = Math.max(batch, Number(first));
    onRequest(next, next > Number(last));
    if (next > Number(last)) return 'These batches are done.';

    const calls = [
      { command: `sh batch.sh ${next}` },
      ...(next % SERVER_EVERY === 1 ? [{ command: SERVER_COMMAND, background: true }] : []),
    ].map((args) => ({ name: 'bash', args }));
    return withFaults({ reasoning: `Batch ${next} is next.`, calls });
  }

  function withFaults(reply: Exclude<Turn, string>): Turn {
    if (random() > FAULT_RATE) return reply;
    counts.faults++;
    const kinds: Turn[] = [
      {
        error: { status: 429, message: 'Rate limit reached', headers: { 'retry-after-ms': '10' } },
      },
      { error: { status: 500 } },
      { ...reply, cut: true },
      { ...reply, cut: 'reset' },
    ];
    return kinds[Math.floor(random() * kinds.length)] ?? reply;
  }

  const server = await startStrictServer({
    contextWindow: 16_000,
    keepBodies: false,
    script: nextTurn,
    summary: () => withFaults({ text: 'The batches are being worked through, in order.' }),
  });
  return { ...server, counts };
}
