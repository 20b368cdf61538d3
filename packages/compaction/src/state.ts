import * as z from 'zod/mini';
import type { Fingerprint } from './history/anchor.js';
import { reachOf, type Plan } from './prompt/plan.js';
import type { Backoff } from './summary/narrator.js';
import type { Learnt } from './window/calibration.js';

/** Plain JSON, to store and hand back as it is. Every later release reads it. */
export interface CompactorState {
  version: number;
}

export interface State extends CompactorState {
  version: 1;
  /** What was `learnt` holds for this model and this window only. */
  model: string;
  contextWindow: number;
  learnt: Learnt;
  /** Absent until the first compaction. */
  compacted?: { history: Fingerprint; plan: Plan };
  backoff?: Backoff;
}

/** Built on demand, as most processes restore nothing. */
function stateSchema(): z.ZodMiniType<State> {
  const count = z.int().check(z.nonnegative());
  const counts = z.array(count);
  const positive = z.optional(z.number().check(z.positive()));
  const entries = z.array(z.tuple([z.string(), count, z.number()]));
  const record = z.object({ changed: entries, read: entries, commands: entries, names: entries });
  const plan = z.object({
    folded: count,
    gaps: z.array(z.object({ start: count, end: count })),
    summary: z.optional(z.object({ narrative: z.string(), record, writtenAt: count })),
    task: counts,
    pinned: counts,
    finished: counts,
    stubbed: count,
    hints: z.record(z.string(), z.string()),
    mediaFrom: count,
    answered: count,
    clip: z.object({ before: count, tokens: count, taskTokens: z.optional(count) }),
  });
  const compacted = z
    .object({ history: z.object({ length: count, digest: z.string() }), plan })
    .check(z.refine(({ history, plan }) => reachOf(plan) <= history.length));
  return z.object({
    version: z.literal(1),
    model: z.string(),
    contextWindow: z.number(),
    learnt: z.object({ ratio: positive, roughRatio: positive, window: positive, reply: positive }),
    compacted: z.optional(compacted),
    backoff: z.optional(z.object({ failures: count, until: count })),
  });
}

export function parseState(value: CompactorState): State {
  if (value?.version > 1) {
    throw new TypeError(
      `state has version ${value.version}, and this release reads only version 1.`,
    );
  }
  const result = stateSchema().safeParse(value);
  if (result.success) return result.data;
  const path = ['state', ...(result.error.issues[0]?.path ?? [])].join('.');
  throw new TypeError(`state must come from SessionCompactor.toJSON(), but ${path} is not valid.`);
}
