import { SessionCompactor, type CompactorState } from '@longhaul/compaction';
import { MeteredModel } from '../../agent/metered-model.js';
import type { Parts } from '../../agent/parts.js';
import { summarizer } from '../../agent/summarizer.js';
import { parseDuration } from '../../base/duration.js';
import type { Behavior, Config } from '../../config/schema.js';
import type { Session } from '../../session/session.js';
import type { ConnectedModel, Models } from './models.js';

/** A local model may take minutes over a full window. */
const SUMMARY_TIMEOUT_MS = 10 * 60_000;

function thresholds({ compaction_threshold }: Behavior) {
  return { warningAt: compaction_threshold / 100, criticalAt: 0.9 };
}

/** The compactor, and the model that it makes prompts for. */
export function createCompactor(
  { behavior }: Config,
  session: Session,
  { main, summary }: Models,
  state: unknown,
): Pick<Parts, 'model' | 'compactor'> {
  const patienceMs = parseDuration(behavior.retry_time);
  const meter = ({ model, price }: ConnectedModel) =>
    new MeteredModel(model, session, { price, patienceMs });
  const compactor = new SessionCompactor({
    ...thresholds(behavior),
    model: main.model.name,
    contextWindow: main.contextWindow,
    strategy: behavior.compaction_strategy,
    auto: behavior.auto_compact,
    summarize: summarizer(meter(summary ?? main), session),
    summaryWindow: summary?.contextWindow,
    summaryTimeoutMs: SUMMARY_TIMEOUT_MS,
    state: state as CompactorState | undefined,
  });
  return { model: meter(main), compactor };
}

/** Says which session this is and what it now runs on. */
export function announce(
  { behavior }: Config,
  session: Session,
  cwd: string,
  { main }: Models,
  { contextWindow }: SessionCompactor,
): void {
  session.record({
    type: session.state.model === undefined ? 'session.created' : 'session.updated',
    id: session.stored.id,
    cwd,
    model: main.model.name,
    contextWindow,
    ...thresholds(behavior),
  });
  if (main.notice) session.notice('warning', main.notice);
}
