import { SessionCompactor, type CompactorState, type Summarize } from '@longhaul/compaction';
import type { Mode } from '@longhaul/core';
import type { Budget } from '../agent/budget.js';
import type { ModelWindow } from '../agent/context.js';
import { MeteredModel } from '../agent/metered-model.js';
import { parseDuration } from '../base/duration.js';
import type { Message, ToolDefinition } from '../base/messages.js';
import type { Session } from '../session/session.js';
import type { ConnectedModel, Models } from './models.js';
import type { Setup } from './setup.js';

/** A local model may take minutes over a full window. */
const SUMMARY_TIMEOUT_MS = 10 * 60_000;

interface Circumstances {
  session: Session;
  budget: Budget;
  previous?: ModelWindow;
  /** Given when the session opens. */
  mode?: Mode;
}

/** Puts a session on these models and says so. The compactor goes on from `previous`, or the log. */
export function openWindow(
  { config: { behavior }, cwd }: Setup,
  { main, summary }: Models,
  { session, budget, previous, mode }: Circumstances,
): ModelWindow {
  const patienceMs = parseDuration(behavior.retry_time);
  const meter = ({ model, price }: ConnectedModel) =>
    new MeteredModel(model, session, { price, patienceMs });
  const thresholds = { warningAt: behavior.compaction_threshold / 100, criticalAt: 0.9 };
  const create = (state: unknown) =>
    new SessionCompactor({
      ...thresholds,
      model: main.model.name,
      contextWindow: main.contextWindow,
      strategy: behavior.compaction_strategy,
      auto: behavior.auto_compact,
      summarize: summarizer(meter(summary ?? main), session, budget),
      summaryWindow: summary?.contextWindow,
      summaryTimeoutMs: SUMMARY_TIMEOUT_MS,
      state: state as CompactorState | undefined,
    });
  const compactor = previous
    ? create(previous.compactor.toJSON())
    : session.restore('compactor.saved', create);

  session.record({
    type: session.state.model === undefined ? 'session.created' : 'session.updated',
    id: session.stored.id,
    cwd,
    model: main.model.name,
    contextWindow: compactor.contextWindow,
    ...thresholds,
    mode,
  });
  if (main.notice) session.notice('warning', main.notice);
  return { model: meter(main), compactor };
}

/** Tools are sent though none may be called: without them the cached prefix would not match. */
function summarizer(model: MeteredModel, session: Session, budget: Budget): Summarize {
  return async ({ messages, tools, maxTokens, signal }) => {
    // A long history is summarised in many calls, and the loop sees none of them.
    budget.enforce();
    signal.throwIfAborted();
    session.enter('compacting');
    const completion = await model.complete({
      // They are made of our own history and definitions.
      messages: messages as Message[],
      tools: tools as ToolDefinition[] | undefined,
      toolChoice: tools && 'none',
      maxTokens,
      signal,
    });
    if (!completion.ok) throw new Error(completion.failure.message);
    const { message, truncated } = completion.reply;
    return { text: message.content, truncated };
  };
}
