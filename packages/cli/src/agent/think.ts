import type { LoopVerdict } from '@longhaul/loopguard';
import type { Message } from '../base/messages.js';
import type { Completion, Reply } from '../model/model.js';
import type { Stop } from '../session/state.js';
import { learnFromOverflow, learnFromUsage, preparePrompt, warnIfClipped } from './context.js';
import { failed, halted, type Ending } from './ending.js';
import { deliverMessages, pauseGate } from './gate.js';
import { isAlarm } from './loop-report.js';
import type { Run } from './run.js';

/** Each overflow shrinks the window that the compactor believes in, so few are ever needed. */
const MAX_OVERFLOWS = 5;
/** Characters of a stream between two looks for repetition. */
const WATCH_EVERY = 400;

/** Gets the model's next reply into the history, or says why the run must end without one. */
export async function think(run: Run, step: number): Promise<Ending | undefined> {
  const { session } = run.parts;
  for (let overflows = 0; ;) {
    const prompt = await preparePrompt(run.parts, run.signal);
    if ('reason' in prompt) return halted(session, run.signal) ?? prompt;
    if (prompt.compaction) warnIfClipped(run, prompt.messages);
    // A summary takes time and costs tokens: a pause, a limit or a message may have come since.
    await pauseGate(run);
    const ending = halted(session, run.signal) ?? run.budget.exceeded();
    if (ending) return ending;
    if (session.state.queue.size > 0) {
      deliverMessages(run);
      continue;
    }

    session.enter('thinking');
    const completion = await stream(run, step, prompt.messages);
    if ('repeating' in completion) return recordCutReply(run, step, completion.repeating);
    if (completion.ok) return recordReply(run, step, completion.reply);

    const { failure } = completion;
    if (failure.kind !== 'overflow' || overflows++ === MAX_OVERFLOWS) {
      return halted(session, run.signal) ?? failed(failure.message);
    }
    learnFromOverflow(run.parts, failure);
  }
}

/** Streams a reply to the screen, and cuts it off if it starts to go round in circles. */
async function stream({ parts, signal }: Run, step: number, messages: Message[]) {
  const { session, model, guard, tools } = parts;
  const cut = new AbortController();
  let soFar = { text: '', reasoning: '' };
  let repeating: LoopVerdict | undefined;

  const completion: Completion = await model.complete({
    messages,
    tools: tools.definitions,
    signal: AbortSignal.any([signal, cut.signal]),
    onRetry: () => (soFar = { text: '', reasoning: '' }),
    onDelta(channel, text) {
      session.stream({ type: 'text.delta', step, channel, text });
      const whole = (soFar[channel] += text);
      if (whole.length % WATCH_EVERY >= text.length) return;
      const verdict = guard.detector.recordText(whole, { partial: true });
      if (!isAlarm(verdict)) return;
      repeating = verdict;
      cut.abort();
    },
  });
  return repeating ? { repeating } : completion;
}

function recordReply(run: Run, step: number, reply: Reply, cut?: Stop['cut']): undefined {
  const { session } = run.parts;
  const { message, reasoning, truncated, usage } = reply;
  session.record({ type: 'history.reply', message, cut: truncated ? 'length' : cut });
  session.record({ type: 'thought.completed', step, text: message.content ?? '', reasoning });
  session.count({ steps: 1 });
  if (truncated && message.tool_calls) run.nudger.mentionCut();
  if (usage) learnFromUsage(run, usage.inputTokens);
}

/** The repetition stays out of the history, where it would only invite more of itself. */
function recordCutReply(run: Run, step: number, verdict: LoopVerdict): undefined {
  const message = { role: 'assistant', content: null } as const;
  recordReply(run, step, { message, reasoning: '', truncated: false }, 'repetition');
  run.loops.report(verdict, { step });
}
