/**
 * `recall` must read the prompt that its model was given, and the SDK hands a tool nothing that leads
 * back to it: the messages may be copies, and the ids of calls repeat between conversations. So each
 * call gets a ticket in its input, which the tool's schema takes out again before anything is stored.
 */
import { jsonSchema, tool, type Tool } from 'ai';
import type { CallOptions } from '../../formats/ai-sdk-types.js';
import type { Message } from '../../messages.js';
import type { CompactorOptions } from '../../options.js';
import { recallTool, runRecallTool } from '../../recall/tool.js';

export interface RecallInput {
  id?: number;
  query?: string;
  tool?: string;
  path?: string;
  offset?: number;
}

type History = () => readonly Message[];

const { description, parameters } = recallTool.function;

export class Recall {
  readonly tool: Tool<RecallInput, string>;
  readonly #schema = { ...parameters } as Parameters<typeof jsonSchema>[0];
  readonly #byTicket = new Map<unknown, History>();
  readonly #byInput = new WeakMap<RecallInput, History | undefined>();

  constructor({ effectsOf }: Pick<CompactorOptions, 'effectsOf'>) {
    this.tool = tool({
      description,
      inputSchema: jsonSchema<RecallInput>(this.#schema, {
        validate: (given) => {
          const { ticket, ...input } = { ...(given as RecallInput & { ticket?: string }) };
          this.#byInput.set(input, this.#byTicket.get(ticket));
          this.#byTicket.delete(ticket);
          return { success: true, value: input };
        },
      }),
      execute: (input) => {
        const history = this.#byInput.get(input);
        if (!history) throw new Error('recall needs the prepareStep that came with it.');
        return runRecallTool(history(), input, { effectsOf });
      },
    });
  }

  /** A part of a reply, with a ticket for `history` if it calls this tool. */
  ticketed<Part extends { type: string }>(
    part: Part,
    tools: CallOptions['tools'],
    history: History,
  ): Part {
    const { type, toolName, input } = part as Part & { toolName: string; input: string };
    const called = type === 'tool-call' ? tools?.find(({ name }) => name === toolName) : undefined;
    if (called?.type !== 'function' || called.inputSchema !== this.#schema) return part;
    try {
      const ticket = crypto.randomUUID();
      const fields = { ...(JSON.parse(input || '{}') as object), ticket };
      this.#byTicket.set(ticket, history);
      return { ...part, input: JSON.stringify(fields) };
    } catch {
      // The SDK tells the model that its input is not JSON.
      return part;
    }
  }
}
