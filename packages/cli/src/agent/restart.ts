import type { AgentEvent } from '@longhaul/core';
import type { Message } from '../base/messages.js';
import { recordPrompt } from './prompt-events.js';
import type { Ending } from './ending.js';
import type { Parts } from './parts.js';
import type { Run } from './run.js';

/** The share of the window for the steps that are carried over. */
const CARRIED_SHARE = 0.15;

type Reason = AgentEvent<'session.restarted'>['reason'];

/**
 * Begins the next numbered session with a fresh context. The history goes on, so everything can
 * still be recalled; the prompt keeps the user's words, a summary, and the last steps that fit.
 */
export async function restart(parts: Parts, reason: Reason, signal: AbortSignal, fruitless = 0) {
  const { session, compactor, tools, guard } = parts;
  const { history } = session.state;
  session.record({ type: 'history.system', content: parts.systemPrompt() });
  const prompt = await compactor.compact(history, {
    tools: tools.definitions,
    signal,
    focus: fruitless ? 'what was tried and failed, so that it is not tried again' : undefined,
    keep: {
      tokens: Math.floor(compactor.contextWindow * CARRIED_SHARE),
      before: fruitless ? startOfLoop(history, fruitless) : undefined,
    },
  });
  recordPrompt(parts, prompt);
  guard.detector.reset();
  session.count({ session: 1 });
  session.record({ type: 'session.restarted', session: session.state.counters.session, reason });
  return prompt;
}

/** Gives a stuck run a fresh start while `--restarts` and the budgets allow; any other ending stands. */
export async function restartInstead(run: Run, ending: Ending): Promise<Ending | undefined> {
  const { reason, message, fruitless } = ending;
  if (reason !== 'loop' && reason !== 'idle') return ending;
  if (run.restarts >= run.parts.behavior.restarts || run.budget.exceeded()) return ending;

  run.restarts++;
  await restart(run.parts, reason, run.signal, fruitless);
  run.nudger.reset(
    `You were stuck, so the session was restarted. This was tried and failed:\n${message}\n` +
      'Go on with the task, by a different approach.',
  );
  return undefined;
}

/** Where the last `count` replies begin, together with the copies of them that came just before. */
function startOfLoop(history: Message[], count: number): number {
  const seen = new Set<string>();
  let start = history.length;
  for (let i = history.length - 1, replies = 0; i > 0; i--) {
    const message = history[i];
    if (message?.role === 'user' && message.source !== 'nudge') break;
    if (message?.role !== 'assistant') continue;
    const deed = JSON.stringify(message.tool_calls?.map((call) => call.function) ?? null);
    if (++replies > count && !seen.has(deed)) break;
    seen.add(deed);
    start = i;
  }
  return start;
}
