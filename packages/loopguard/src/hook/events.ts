import type { ToolResult } from '../call.js';
import { isRecord } from '../detector/fingerprint/serialize.js';
import type { LoopVerdict } from '../detector/verdict.js';
import { withSession, type Session } from './session.js';

/** What Claude Code and Codex send to a hook, as far as it is read. */
interface HookEvent {
  hook_event_name: string;
  session_id: string;
  /** Only within a subagent. */
  agent_id?: string;
  /** Only from Codex. */
  turn_id?: string;
  prompt?: string;
  tool_name: string;
  tool_input?: unknown;
  tool_use_id?: string;
  tool_response?: unknown;
  error?: string;
  is_interrupt?: boolean;
  duration_ms?: number;
}

type Handler = (event: HookEvent, session: Session) => Promise<object | undefined> | undefined;

const HANDLERS: Record<string, Handler> = {
  PreToolUse: beforeCall,
  PostToolUse: (event, session) => afterCall(event, session, resultOf(event)),
  PostToolUseFailure: (event, session) =>
    event.is_interrupt
      ? undefined
      : afterCall(event, session, { output: event.error, isError: true }),
  UserPromptSubmit: ({ prompt = '' }, session) => {
    session.stopped = undefined;
    return void session.guard.detector.recordUserMessage(prompt);
  },
  PreCompact: (_, { guard }) => void guard.detector.recordCompaction(),
};

const GIVE_UP = 'No more calls will run. Tell the user what you tried and what blocks you.';

export const EVENTS = Object.keys(HANDLERS);

/** The reply to an event, if there is anything to say. Silence leaves permissions to the agent. */
export async function answer(input: unknown): Promise<object | undefined> {
  if (!isRecord(input) || typeof input.session_id !== 'string') {
    throw new TypeError('The input is not a hook event: it has no "session_id".');
  }
  const event = input as unknown as HookEvent;
  if (!EVENTS.includes(event.hook_event_name)) return undefined;
  return withSession([event.session_id, event.agent_id ?? ''], async (session) =>
    HANDLERS[event.hook_event_name]?.(event, session),
  );
}

async function beforeCall(event: HookEvent, session: Session) {
  const { tool_name: tool, tool_input: args, tool_use_id: id } = event;
  const refuse = (reason: string) => ({
    hookSpecificOutput: {
      hookEventName: event.hook_event_name,
      permissionDecision: 'deny',
      permissionDecisionReason: reason,
    },
  });
  const { stopped } = session;
  if (stopped) return { ...refuse(`${stopped} ${GIVE_UP}`), ...stop(event, session, stopped) };

  const step = session.currentStep();
  const { decision, message, verdict } = await session.guard.beforeToolExecution({
    tool,
    args,
    step,
  });
  if (decision === 'proceed') return void session.begin(id, step);
  return {
    ...refuse(message),
    ...(decision === 'stop' && stop(event, session, reasonFor(verdict))),
  };
}

async function afterCall(event: HookEvent, session: Session, result: ToolResult) {
  const { tool_name: tool, tool_input: args, tool_use_id: id } = event;
  const { step, durationMs } = session.end(id);
  const { decision, message, verdict } = await session.guard.afterToolExecution(
    { tool, args, step },
    { ...result, durationMs: event.duration_ms ?? durationMs },
  );
  if (!message) return undefined;
  return {
    hookSpecificOutput: { hookEventName: event.hook_event_name, additionalContext: message },
    ...(decision === 'stop' && stop(event, session, reasonFor(verdict))),
  };
}

const reasonFor = ({ message }: LoopVerdict) => `Stopped in a loop. ${message}`;

/**
 * Claude Code does not stop after a failed call, so it is told again before the next. Codex runs a
 * call if it is told to stop before it, so all its calls are refused until the user speaks.
 */
function stop({ hook_event_name: name, turn_id }: HookEvent, session: Session, stopReason: string) {
  const isCodex = turn_id !== undefined;
  session.stopped = isCodex || name === 'PostToolUseFailure' ? stopReason : undefined;
  return isCodex && name === 'PreToolUse' ? {} : { continue: false, stopReason };
}

/** Codex gives the text that its model reads, of failures too. Claude Code gives data, of successes. */
function resultOf({ tool_response: response }: HookEvent): ToolResult {
  if (!isRecord(response)) return { output: response };
  const { stdout, stderr, numFiles, content, backgroundTaskId } = response;
  if (numFiles === 0 && !content) return { output: '', isError: false };
  const isCommand = typeof stdout === 'string' && !backgroundTaskId;
  return { output: isCommand ? [stdout, stderr].join('\n') : response, isError: false };
}
