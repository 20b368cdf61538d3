import type { AgentEvent } from '@longhaul/core';
import { ConsolePermissionPromptHandler } from '@longhaul/loopguard';
import type { AgentOptions } from '../../runtime/api.js';
import { createAgent, type Injected } from '../../runtime/create-agent.js';
import type { OpenAgent } from '../../runtime/open-agent.js';
import type { Job } from '../job.js';
import { EXIT_CODES } from './exit-codes.js';
import { jsonPrinter } from './json-printer.js';
import { textPrinter } from './text-printer.js';

const PATIENCE_MS = 5 * 60_000;
const AWAY = 'Nobody answered for five minutes. Go on with what needs no permission.';

/** One run with a printer in place of the dashboard. Resolves to the exit code. */
export async function runHeadless(
  options: AgentOptions,
  { task, shutdown: { signal }, resumeFlags, notices = [], json }: Job & { json?: boolean },
  injected: Injected = {},
): Promise<number> {
  const listener = json ? jsonPrinter() : textPrinter(resumeFlags);
  // --yes means that nobody stays to answer, so nothing may wait for an answer.
  const attended = Boolean(process.stdin.isTTY && process.stderr.isTTY && !options.yes);
  // With --auto, a run that is left in its terminal must not wait there all night either.
  const asking = options.auto ? { attended, autoPromptForLoops: false } : { attended };
  const agent = await createAgent(
    { ...options, ...asking },
    { ...injected, listener, signal, isOneRun: true },
  );
  try {
    for (const { level, message } of notices) agent.inside.session.notice(level, message);
    agent.events.subscribe('permission.requested', (question) => askOnTerminal(agent, question));
    return EXIT_CODES[(await agent.run(task, { signal })).reason];
  } finally {
    await agent.close();
  }
}

/** The question may also be answered from `watch`. The first answer counts. */
async function askOnTerminal(agent: OpenAgent, question: AgentEvent<'permission.requested'>) {
  const { id, tool, args } = question;
  const answered = new AbortController();
  const unsubscribe = agent.events.subscribe('permission.answered', () => answered.abort());
  const giveUp = () => agent.send({ type: 'permission.answer', id, choice: 'deny', message: AWAY });
  const isAuto = agent.inside.modes.current === 'auto';
  const timer = isAuto ? setTimeout(giveUp, PATIENCE_MS) : undefined;
  const request = { ...question, call: { tool, args } };
  const answer = await new ConsolePermissionPromptHandler().prompt(request, answered);
  clearTimeout(timer);
  unsubscribe();
  if (!answered.signal.aborted) agent.send({ type: 'permission.answer', id, ...answer });
}
