import * as z from 'zod/mini';
import type { Fingerprint } from './history/anchor.js';
import type { Step } from './history/steps.js';
import { reachOf, type Plan } from './prompt/plan.js';
import type { Learnt } from './window/calibration.js';

/** Plain JSON, to store and hand back as it is. Every later release reads it. */
export interface CompactorState {
  version: number;
}

/** After a failure, the summariser rests until the history has `until` messages. */
export interface Backoff {
  failures: number;
  until: number;
}

export interface State extends CompactorState {
  version: 1 | 2;
  /** What was `learnt` holds for this model and this window only. */
  model: string;
  contextWindow: number;
  learnt: Learnt;
  /** Absent while the whole history is sent: a compaction or `from` sets it. */
  compacted?: { history: Fingerprint; plan: Plan };
  backoff?: Backoff;
  /** Set while a compaction waits for the sake of the files in use. */
  deferred?: true;
}

/**
 * Built on demand, as most processes restore nothing. What version 2 added has a default, by which
 * a plan of version 1 folds and sets aside what it did before.
 */
function stateSchema(): z.ZodMiniType<State> {
  const count = z.int().check(z.nonnegative());
  const counts = z.array(count);
  const positive = z.optional(z.number().check(z.positive()));
  const entries = z.array(z.tuple([z.string(), count, z.number()]));
  const steps = z.array(z.object({ start: count, end: count }));
  const stated = z.optional(z.object({ text: z.string(), id: count }));
  const record = z.object({
    end: z._default(count, 0),
    digest: z.optional(z.string()),
    changed: entries,
    read: entries,
    commands: entries,
    cut: z._default(z.array(z.enum(['changed', 'read', 'commands'])), []),
    plans: z._default(z.object({ written: stated, todo: stated }), {}),
    names: entries,
  });
  const plan = z.object({
    start: z._default(count, 0),
    folded: count,
    kept: z._default(steps, []),
    gaps: z._default(steps, []),
    restarted: z._default(count, 0),
    summary: z.optional(z.object({ narrative: z.string(), record, writtenAt: count })),
    task: counts,
    pinned: counts,
    finished: counts,
    stubbed: count,
    whole: z._default(counts, []),
    unnumbered: z._default(count, 0),
    outdated: z._default(counts, []),
    mediaFrom: count,
    answered: count,
    keptNudges: z.optional(counts),
    clip: z.object({
      from: z._default(count, 0),
      before: count,
      tokens: count,
      taskTokens: z.optional(count),
    }),
  });
  const compacted = z
    .object({
      history: z.object({ length: count, digest: z.string() }),
      plan: z.pipe(plan, z.transform(withoutGaps)),
    })
    .check(z.refine(({ history, plan }) => reachOf(plan) <= history.length));
  return z.object({
    version: z.literal([1, 2]),
    model: z.string(),
    contextWindow: z.number(),
    learnt: z.object({
      ratio: positive,
      roughRatio: positive,
      window: positive,
      reply: positive,
      reasoning: z.optional(z.number().check(z.nonnegative())),
    }),
    compacted: z.optional(compacted),
    deferred: z.optional(z.literal(true)),
    backoff: z.optional(z.object({ failures: count, until: count })),
  });
}

/** Version 1 sent older steps after the summary, with `gaps` between them. They now go ahead of it. */
function withoutGaps({ gaps, ...plan }: Plan & { gaps: Step[] }): Plan {
  const kept = [...plan.kept];
  let { folded } = plan;
  for (const gap of gaps) {
    kept.push({ start: folded, end: gap.start });
    folded = gap.end;
  }
  return { ...plan, kept, folded };
}

export function parseState(value: CompactorState): State {
  if (value?.version > 2) {
    throw new TypeError(
      `state has version ${value.version}, and this release reads only versions 1 and 2.`,
    );
  }
  const result = stateSchema().safeParse(value);
  if (result.success) return result.data;
  const path = ['state', ...(result.error.issues[0]?.path ?? [])].join('.');
  throw new TypeError(`state must come from SessionCompactor.toJSON(), but ${path} is not valid.`);
}
