import { halted, type Ending } from './ending.js';
import { deliverMessages, pauseGate } from './gate.js';
import { restartInstead } from './restart.js';
import type { Run } from './run.js';
import { takeStep } from './step.js';

/**
 * The agent. What it does next depends only on the session's state, so a resume after a crash is
 * the same loop entered again.
 */
export async function loop(run: Run): Promise<Ending> {
  const { session } = run.parts;
  for (;;) {
    await pauseGate(run);
    const ending = halted(session, run.signal) ?? (await run.exclusively(() => advance(run)));
    if (ending) return ending;
  }
}

async function advance(run: Run): Promise<Ending | undefined> {
  const { session } = run.parts;
  deliverMessages(run);

  const { stop } = session.state;
  const ending = stop
    ? await run.nudger.judge(stop, run.signal)
    : (run.budget.exceeded() ?? (await takeStep(run)));
  if (!ending || run.signal.aborted) return undefined;

  // A message that came in the meantime deserves an answer.
  session.inbox.drain();
  if (stop && session.state.queue.size > 0) return undefined;
  return restartInstead(run, ending);
}
