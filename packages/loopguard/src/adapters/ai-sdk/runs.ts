import type { ModelMessage, StepResult, ToolSet } from 'ai';
import { newStep, Run, type AdapterOptions } from '../run.js';
import { pastCalls } from './transcript.js';

export interface Step {
  run: Run<unknown>;
  step: number;
  /** How many messages came before it. A caller may pass one array again and again as it grows. */
  after?: number;
  /** Its guard was picked without a context. */
  blind?: boolean;
}

/** Version 6 has one context for a run. Version 7 has one for each tool, and one that tools cannot see. */
export interface Contexts {
  experimental_context?: unknown;
  context?: unknown;
  toolsContext?: Record<string, unknown>;
  runtimeContext?: unknown;
}

const NO_CONTEXT =
  'The `guard` function got no context. From version 7 of `ai` it gets the context of the tool that is called: give each guarded tool one in `toolsContext`.';

/**
 * Tells apart the runs that share one set of tools. The SDK gives a run no id, and call ids repeat
 * between conversations, so the link is the input object of a call: the SDK hands the same one to
 * `execute`, to `stopWhen` and, inside the messages, to the next step.
 */
export class Runs {
  readonly #options: AdapterOptions<unknown>;
  readonly #steps = new WeakMap<object, Step>();

  constructor(options: AdapterOptions<unknown>) {
    this.#options = options;
  }

  /** The step of a call that is about to run. Parallel calls share their `messages`. */
  ofCall(input: unknown, options: { messages: readonly ModelMessage[] } & Contexts): Step {
    const { messages } = options;
    const context = options.experimental_context ?? options.context;
    const known = this.#find([messages]);
    const same = known?.after === messages.length ? known : undefined;
    const run = same?.run ?? this.#continued(messages);
    const step = same ?? {
      run: run ?? this.#start(messages, context),
      step: newStep(),
      after: messages.length,
      blind: !run && context === undefined,
    };
    this.#link([messages, input], step);
    return step;
  }

  /** The last of a run's finished steps, even if none of its calls reached `execute`. */
  ofResult<Tools extends ToolSet>(last: StepResult<Tools>, previous?: StepResult<Tools>): Step {
    const inputs = last.toolCalls.map(({ input }): unknown => input);
    const context = contextOf(last);
    const step: Step = this.#find([last, ...inputs]) ?? {
      run: this.#find([previous])?.run ?? new Run(this.#options, context),
      step: newStep(),
    };
    // All the conversations that have no context would share a guard, and one's loop stop the others.
    const { guard } = this.#options;
    if (step.blind && context !== undefined && typeof guard === 'function' && guard.length > 0) {
      throw new TypeError(NO_CONTEXT);
    }
    this.#link([last, ...inputs], step);
    return step;
  }

  #continued(messages: readonly ModelMessage[]): Run<unknown> | undefined {
    for (let i = messages.length - 1; i >= 0; i--) {
      const message = messages[i];
      if (message?.role === 'user') return undefined;
      if (message?.role !== 'assistant' || typeof message.content === 'string') continue;
      const known = this.#find(message.content.map((part) => 'input' in part && part.input));
      if (known) return known.run;
    }
    return undefined;
  }

  #start(messages: readonly ModelMessage[], context: unknown): Run<unknown> {
    const run = new Run(this.#options, context);
    const asked = messages.findLast((message) => message.role === 'user');
    if (asked && asked === messages.at(-1))
      run.guard.detector.recordUserMessage(textOf(asked.content));
    else run.catchUp(asked && textOf(asked.content), pastCalls(messages));
    return run;
  }

  #find(keys: unknown[]): Step | undefined {
    return keys
      .filter(isObject)
      .map((key) => this.#steps.get(key))
      .find(Boolean);
  }

  #link(keys: unknown[], step: Step): void {
    for (const key of keys.filter(isObject)) this.#steps.set(key, step);
  }
}

function contextOf({ experimental_context, toolsContext = {}, runtimeContext }: Contexts): unknown {
  const given = isObject(runtimeContext) && Object.keys(runtimeContext).length > 0;
  return (
    experimental_context ?? Object.values(toolsContext)[0] ?? (given ? runtimeContext : undefined)
  );
}

export const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null;

/** An image is news too, so it must not read as an empty message. */
function textOf(content: Extract<ModelMessage, { role: 'user' }>['content']): string {
  if (typeof content === 'string') return content;
  return content.map((part) => (part.type === 'text' ? part.text : part.type)).join(' ');
}
