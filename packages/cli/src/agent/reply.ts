import type { LoopVerdict } from '@longhaul/loopguard';
import type { Completion, Reply } from '../model/model.js';
import type { Session } from '../session/session.js';
import type { Stop } from '../session/state.js';
import type { Prompt } from './context.js';
import { isAlarm, type Guard } from './guard.js';
import type { MeteredModel } from './metered-model.js';

/** Characters of a stream between two looks for repetition. */
const WATCH_EVERY = 400;

/** A repetition stays out of the history, where it would only invite more of itself. */
const DISCARDED: Reply = {
  message: { role: 'assistant', content: null },
  reasoning: '',
  truncated: false,
};

/** Streams a reply to the screen and into the history, cutting it off if it goes round in circles. */
export async function getReply(
  session: Session,
  model: MeteredModel,
  guard: Guard,
  { signal, ...prompt }: Prompt & { signal: AbortSignal },
): Promise<Completion> {
  const { step } = session.state;
  const open = (channel: 'text' | 'reasoning') => ({
    soFar: '',
    live: session.stream({ type: 'text.delta', step, channel }),
  });
  const openChannels = () => ({ reasoning: open('reasoning'), text: open('text') });
  let channels = openChannels();
  const calls = new Map<number, ReturnType<Session['stream']>>();
  let repeating: LoopVerdict | undefined;
  const cut = new AbortController();

  session.enter('thinking');
  const completion = await model.complete({
    ...prompt,
    signal: AbortSignal.any([signal, cut.signal]),
    onRetry() {
      channels = openChannels();
      calls.clear();
    },
    onCallDelta(index, tool, text) {
      const live = calls.get(index) ?? session.stream({ type: 'tool.delta', step, index, tool });
      calls.set(index, live);
      live.write(text);
    },
    onDelta(channel, text) {
      channels[channel].live.write(text);
      const whole = (channels[channel].soFar += text);
      if (whole.length % WATCH_EVERY >= text.length) return;
      const verdict = guard.detector.recordText(whole, { partial: true });
      if (!isAlarm(verdict)) return;
      repeating = verdict;
      cut.abort();
    },
  });

  if (repeating) {
    record(session, DISCARDED, 'repetition');
    guard.report(repeating);
    return { ok: true, reply: DISCARDED };
  }
  if (completion.ok) {
    for (const { live } of Object.values(channels)) live.end();
    for (const live of calls.values()) live.end();
    record(session, completion.reply, cutOf(completion.reply));
  }
  return completion;
}

function cutOf({ message, truncated, miswrittenCall, isCommentary }: Reply): Stop['cut'] {
  if (truncated) return 'length';
  if (miswrittenCall) return 'miswritten';
  return isCommentary && !message.tool_calls ? 'commentary' : undefined;
}

function record(session: Session, { message, reasoning }: Reply, cut: Stop['cut']): void {
  const { step, history } = session.state;
  session.record({ type: 'history.reply', message, cut, position: history.length });
  session.record({ type: 'thought.completed', step, text: message.content ?? '', reasoning });
  session.count({ steps: 1 });
}
