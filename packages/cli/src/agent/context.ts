import { ContextOverflowError, type Prepared } from '@longhaul/compaction';
import type { Message } from '../base/messages.js';
import type { Failure } from '../model/model.js';
import { formatTokens } from '../base/format.js';
import { failed, type Ending } from './ending.js';
import type { Parts } from './parts.js';
import { recordPrompt } from './prompt-events.js';
import { restart } from './restart.js';
import type { Run } from './run.js';

/** The messages for the next request, or the ending if none can be made to fit. */
export async function preparePrompt(
  parts: Parts,
  signal: AbortSignal,
): Promise<Prepared<Message> | Ending> {
  const { session, compactor, tools, behavior } = parts;
  try {
    const prompt = await compactor.prepare(session.state.history, {
      tools: tools.definitions,
      signal,
    });
    recordPrompt(parts, prompt);
    const isFull = prompt.level === 'critical' && !behavior.auto_compact;
    return isFull ? await restart(parts, 'context', signal) : prompt;
  } catch (error) {
    if (!(error instanceof ContextOverflowError)) throw error;
    return failed(`${error.message} Shorten AGENTS.md, use fewer tools, or use a larger window.`);
  }
}

/** Teaches the compactor that its last prompt was too long, so that the next is not. */
export function learnFromOverflow({ session, compactor }: Parts, { body, message }: Failure): void {
  // The model client knows overflows that no wording gives away, such as an empty reply.
  [body, message, 'context_length_exceeded'].some((error) => compactor.observeOverflow(error));
  session.record({ type: 'session.updated', contextWindow: compactor.contextWindow });
  const window = formatTokens(compactor.contextWindow);
  session.notice('warning', `The prompt was too long. Trying again, for a window of ${window}.`);
}

/** Corrects the compactor's count, and warns if the server seems to have cut the prompt. */
export function learnFromUsage(run: Run, reported: number): void {
  const { expected, truncated } = run.parts.compactor.observeUsage(reported);
  if (!truncated) return;
  run.warnOnce(
    'cutting',
    `The server counted ${formatTokens(reported)} tokens of the ${formatTokens(expected)} sent, ` +
      'so it seems to be cutting the prompt. Raise its context size, or lower --context-window.',
  );
}

/** The user's latest words are the last thing to go, so they must hear of it when some do. */
export function warnIfClipped(run: Run, prompt: Message[]): void {
  const { history } = run.parts.session.state;
  const words = history.findLast((m) => m.role === 'user' && m.source === 'direct')?.content;
  if (!words || prompt.some(({ content }) => content?.includes(words))) return;
  run.warnOnce(
    'clipped',
    'Your message is too long for the window. The model sees its beginning and its end, and ' +
      'can recall the rest.',
  );
}
