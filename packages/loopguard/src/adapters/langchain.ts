import {
  AIMessage,
  createMiddleware,
  ToolMessage,
  type AgentMiddleware,
  type BaseMessage,
  type Runtime,
} from 'langchain';
import { isRecord } from '../detector/fingerprint/serialize.js';
import { isNote } from '../note.js';
import { newStep, paragraphs, Run, type AdapterOptions, type PastCall } from './run.js';

/** The context is LangChain's runtime, with `configurable.thread_id` and `context`. */
export type LoopGuardMiddlewareOptions = AdapterOptions<Runtime>;

interface Step {
  run: Run<Runtime>;
  step: number;
}

/**
 * Middleware for `createAgent`; list it first. It only wraps calls: a hook would be a node of the
 * graph, and would use up the agent's recursion limit.
 */
export function loopGuardMiddleware(options: LoopGuardMiddlewareOptions = {}): AgentMiddleware {
  // By the model's reply, which is one object for as long as a run lasts and belongs to no other.
  const steps = new WeakMap<BaseMessage, Step>();

  function runOf(messages: readonly BaseMessage[]): Run<Runtime> | undefined {
    const latest = messages.findLast((message) => steps.has(message) || message.type === 'human');
    return latest && steps.get(latest)?.run;
  }

  function stepOf(messages: readonly BaseMessage[], runtime: Runtime): Step {
    const at = messages.findLastIndex(({ type }) => type === 'ai');
    const [asked, reply] = [messages[at - 1], messages[at]];
    const known = reply && steps.get(reply);
    if (known) return known;
    let run = runOf(messages);
    if (!run) {
      run = new Run(options, runtime);
      const request = messages.findLast(({ type }) => type === 'human');
      run.catchUp(request && wordsOf(request), pastCalls(messages.slice(0, at)));
    }
    const step = { run, step: newStep() };
    if (asked?.type === 'human') step.run.guard.detector.recordUserMessage(wordsOf(asked));
    if (reply) steps.set(reply, step);
    return step;
  }

  return createMiddleware({
    name: 'LoopGuard',

    wrapModelCall(request, handler) {
      const stop = runOf(request.state.messages)?.takeStop();
      if (!stop) return handler(request);
      const { cause, verdict } = stop;
      const content = cause === 'loop' ? `Stopped in a loop. ${verdict.message}` : stop.message;
      return new AIMessage({ content, response_metadata: { loopGuard: { cause, verdict } } });
    },

    async wrapToolCall(request, handler) {
      const { toolCall, state, runtime } = request;
      const { run, step } = stepOf(state.messages, runtime);
      const { name, id = '' } = toolCall;
      const failure = (content: string) =>
        new ToolMessage({ content, name, tool_call_id: id, status: 'error' });

      const call = { tool: name, args: toolCall.args, step };
      const { go, message } = await run.before(call, runtime.signal);
      if (!go) return failure(message);

      const start = performance.now();
      const outcome = await (async () => handler(request))().catch((error: unknown) => {
        if (runtime.signal?.aborted || (isRecord(error) && error.is_bubble_up)) throw error;
        // LangChain shows a tool's exception to the model only if no middleware wraps the call.
        return failure(String(error));
      });
      const reply = replyIn(outcome, id);
      const durationMs = performance.now() - start;
      const result = { ...(reply ? resultIn(reply) : { output: outcome }), durationMs };
      const note = paragraphs(message, await run.after(call, result, runtime.signal));
      if (reply && note) append(reply, note);
      return outcome;
    },
  });
}

/** The calls since the user last spoke that have a result. */
function pastCalls(messages: readonly BaseMessage[]): PastCall[] {
  let [calls, step] = [[] as NonNullable<AIMessage['tool_calls']>, 0];
  const spoke = messages.findLastIndex(({ type }) => type === 'human');
  return messages.slice(spoke + 1).flatMap((message) => {
    if (AIMessage.isInstance(message)) [calls, step] = [message.tool_calls ?? [], newStep()];
    if (!ToolMessage.isInstance(message)) return [];
    const call = calls.find(({ id }) => id === message.tool_call_id);
    return call ? { tool: call.name, args: call.args, step, ...resultIn(message) } : [];
  });
}

/** What the tool itself gave, without the block that a note may have added. */
const resultIn = ({ content, status }: ToolMessage) => ({
  output: typeof content === 'string' ? content : content.filter(({ text }) => !isNote(text)),
  isError: status === 'error' || undefined,
});

/** An image is news too, so it must not read as an empty message. */
const wordsOf = ({ text, content }: BaseMessage): string =>
  typeof content === 'string' || content.every(({ type }) => type === 'text')
    ? text
    : `${text} file`;

/** A tool answers with a message, or with a command that carries one. */
function replyIn(outcome: unknown, id: string): ToolMessage | undefined {
  const update = isRecord(outcome) && isRecord(outcome.update) ? outcome.update : {};
  return [outcome, update.messages]
    .flat()
    .find((item): item is ToolMessage => ToolMessage.isInstance(item) && item.tool_call_id === id);
}

/** In place, so that the message keeps its artifact, metadata and images. */
function append(message: ToolMessage, text: string): void {
  const { content } = message;
  message.content =
    typeof content === 'string' ? paragraphs(content, text) : [...content, { type: 'text', text }];
}
