/** The contract of the caller's summariser, and one guarded call of it. */

type TextPart = { type: 'text'; text: string };
type ImagePart = { type: 'image_url'; image_url: { url: string } };
type FunctionCall = { id: string; type: 'function'; function: { name: string; arguments: string } };

/** Narrow enough to go to the `openai` package with no cast. The history's other fields are there too. */
export type SummaryMessage =
  | { role: 'system'; content: string | TextPart[] }
  | { role: 'developer'; content: string | TextPart[] }
  | { role: 'user'; content: string | (TextPart | ImagePart)[] }
  | { role: 'assistant'; content?: string | TextPart[] | null; tool_calls?: FunctionCall[] }
  | { role: 'tool'; content: string | TextPart[]; tool_call_id: string };

export interface SummaryTool {
  type: 'function';
  function: { name: string; description?: string; parameters?: Record<string, unknown> };
}

export interface SummaryRequest {
  /** Ready to send: the last one asks for the summary. */
  messages: SummaryMessage[];
  /** Given when `messages` starts with the previous prompt. Send them with `tool_choice: 'none'`. */
  tools?: SummaryTool[];
  maxTokens: number;
  /** Fires on the caller's abort and on the timeout. */
  signal: AbortSignal;
}

export interface SummaryReply {
  text: string | null | undefined;
  /** True if the model ran out of tokens. */
  truncated?: boolean;
}

export type Summarize = (request: SummaryRequest) => Promise<SummaryReply>;

export type Attempt = { text: string } | { error: string };

/** Any failure is a value, even a summariser that ignores its signal. Only the caller's abort throws. */
export async function attempt(
  summarize: Summarize,
  request: Omit<SummaryRequest, 'signal'>,
  timeoutMs: number,
  callerSignal: AbortSignal | undefined,
): Promise<Attempt> {
  callerSignal?.throwIfAborted();
  const controller = new AbortController();
  const { signal } = controller;
  const stopped = new Promise<never>((_resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason));
  });
  const timer = setTimeout(
    () => controller.abort(new Error(`no reply in ${timeoutMs} ms`)),
    timeoutMs,
  );
  const forward = (): void => controller.abort(callerSignal?.reason);
  callerSignal?.addEventListener('abort', forward);
  try {
    const ask = async (): Promise<SummaryReply | undefined> => summarize({ ...request, signal });
    const reply = await Promise.race([stopped, ask()]);
    if (typeof reply === 'string') return { error: 'summarize must give { text }, not a string.' };
    if (reply?.truncated) return { error: 'The summary was cut off.' };
    const text = typeof reply?.text === 'string' ? withoutThinking(reply.text).trim() : '';
    return text ? { text } : { error: 'The summary was empty.' };
  } catch (error) {
    callerSignal?.throwIfAborted();
    const cause = (error as Partial<Error> | null | undefined)?.message ?? String(error);
    return { error: `The summariser failed: ${cause}` };
  } finally {
    clearTimeout(timer);
    callerSignal?.removeEventListener('abort', forward);
  }
}

/** Some servers leave a model's reasoning at the start of its reply. */
const withoutThinking = (text: string): string =>
  text.replace(/^\s*<think>[^]*?(?:<\/think>|$)/, '');
