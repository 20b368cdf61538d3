import { callTools } from './calls.js';
import type { Ending } from './ending.js';
import type { Run } from './run.js';
import { think } from './think.js';

/** One reply of the model, and the calls in it. */
export async function takeStep(run: Run): Promise<Ending | undefined> {
  const { session, behavior, now } = run.parts;
  const step = session.state.step + 1;
  const startedAt = now();
  session.record({ type: 'step.started', step });
  session.record({
    type: 'progress.updated',
    current: run.budget.spent().steps + 1,
    max: behavior.max_steps,
  });

  const unanswered = await think(run, step);
  if (unanswered) return unanswered;
  const ending = await callTools(run, step);
  session.record({ type: 'step.completed', step, durationMs: now() - startedAt });
  return ending;
}
