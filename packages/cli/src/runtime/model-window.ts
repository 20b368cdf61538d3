import {
  countRequest,
  SessionCompactor,
  type CompactorState,
  type EffectsOf,
  type Summarize,
} from '@longhaul/compaction';
import type { Mode } from '@longhaul/core';
import type { Budget } from '../agent/budget.js';
import type { ModelWindow } from '../agent/context.js';
import type { GiveWay } from '../agent/give-way.js';
import { MeteredModel } from '../agent/metered-model.js';
import { parseDuration } from '../base/duration.js';
import type { Message, ToolDefinition } from '../base/messages.js';
import type { Reply } from '../model/model.js';
import type { Session } from '../session/session.js';
import type { ConnectedModel, Models } from './models.js';
import type { Setup } from './setup.js';

/** A local model may take minutes over a full window. */
const SUMMARY_TIMEOUT_MS = 10 * 60_000;
/** Another tokeniser may count this much more than ours. */
const COUNT_MARGIN = 1.3;

export interface Circumstances {
  session: Session;
  budget: Budget;
  giveWay: GiveWay;
  effectsOf: EffectsOf;
  previous?: ModelWindow;
  /** Given when the session opens. */
  mode?: Mode;
}

/** Puts a session on these models and says so. The compactor goes on from `previous`, or the log. */
export function openWindow(
  { config: { behavior, effort }, cwd }: Setup,
  { main, summary }: Models,
  { session, budget, giveWay, effectsOf, previous, mode }: Circumstances,
): ModelWindow {
  const patienceMs = parseDuration(behavior.retry_time);
  const meter = ({ model, price }: ConnectedModel) =>
    new MeteredModel(model, session, { price, patienceMs, giveWay });
  // A window that is kept small on purpose leaves the rest for the reply, unless an overflow has shown otherwise.
  const replyWindow = () =>
    compactor.contextWindow < main.contextWindow
      ? compactor.contextWindow
      : (main.fullWindow ?? main.contextWindow);
  const thresholds = { warningAt: behavior.compaction_threshold / 100, criticalAt: 0.9 };
  const create = (state: unknown) =>
    new SessionCompactor({
      ...thresholds,
      model: main.model.name,
      contextWindow: main.contextWindow,
      strategy: behavior.compaction_strategy,
      auto: behavior.auto_compact,
      summarize: summarizer(
        meter(summary ?? main),
        session,
        budget,
        () => summary?.contextWindow ?? replyWindow(),
      ),
      summaryWindow: summary?.contextWindow,
      summaryTimeoutMs: SUMMARY_TIMEOUT_MS,
      effectsOf,
      state: state as CompactorState | undefined,
    });
  const compactor: SessionCompactor = previous
    ? create(previous.compactor.toJSON())
    : session.restore('compactor.saved', create);
  // A message that the log has lost has a stand-in in its place, so the saved summary still fits.
  if (session.state.lostMessages > 0) compactor.acceptEdits(session.state.history);

  session.record({
    type: session.state.model === undefined ? 'session.created' : 'session.updated',
    id: session.stored.id,
    cwd,
    model: main.model.name,
    effort: previous ? session.state.effort : (effort ?? session.state.chosenEffort),
    contextWindow: compactor.contextWindow,
    ...thresholds,
    mode,
  });
  for (const notice of main.notices ?? []) session.notice('warning', notice);
  return { model: meter(main), compactor, replyWindow };
}

/** Tools are sent though none may be called: without them the cached prefix would not match. */
function summarizer(
  model: MeteredModel,
  session: Session,
  budget: Budget,
  window: () => number,
): Summarize {
  return async ({ messages, tools, maxTokens, signal }) => {
    // The server has counted the previous prompt, with any reasoning that its text does not show.
    const counted = (tools && session.state.latest('context.pressure')?.tokens) ?? 0;
    const rest = counted ? messages.slice(startOfLastStep(messages)) : messages;
    const tokens = counted + COUNT_MARGIN * countRequest({ model: model.name, messages: rest });

    async function ask(toolChoice?: 'none', room = window() - tokens): Promise<Reply> {
      // A long history is summarised in many calls, and the loop sees none of them.
      budget.enforce();
      signal.throwIfAborted();
      session.enter('compacting');
      const completion = await model.complete({
        // They are made of our own history and definitions.
        messages: messages as Message[],
        tools: tools as ToolDefinition[] | undefined,
        toolChoice,
        maxTokens,
        room,
        signal,
      });
      if (completion.ok) return completion.reply;
      // The room for thinking was only an estimate.
      if (completion.failure.kind === 'overflow' && room > maxTokens) return ask(toolChoice, 0);
      throw new Error(completion.failure.message);
    }

    // Where forbidding calls would miss the cache, the model is first only asked to make none.
    let reply = tools && model.toolChoiceMissesCache ? await ask() : undefined;
    if (!reply || reply.message.tool_calls) reply = await ask(tools && 'none');
    return { text: reply.miswrittenCall ? '' : reply.message.content, truncated: reply.truncated };
  };
}

/** The request for a summary may end with a reply that the compactor has put in, to keep roles in turn. */
function startOfLastStep(messages: readonly { role: string }[]): number {
  return Math.max(
    0,
    messages.slice(0, -2).findLastIndex(({ role }) => role === 'assistant'),
  );
}
