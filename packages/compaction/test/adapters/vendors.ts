/** An agent's loop on each vendor's official SDK, in the same words, so that both get the same tests. */
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import * as anthropic from '../../src/adapters/anthropic.js';
import * as responses from '../../src/adapters/responses.js';
import { page, SYSTEM, TASK, WINDOW } from './scenario.js';

const schema = { type: 'object', properties: { n: { type: 'number' } } };

export const MESSAGES = {
  entry: anthropic,
  Compactor: anthropic.MessagesCompactor,
  model: 'claude-opus-5-5',
  olderModel: 'claude-opus-4-6',
  preamble: (system = SYSTEM) => ({
    system,
    tools: [{ name: 'read', input_schema: schema }, anthropic.recallTool],
  }),
  promptOf: (prepared) => prepared.messages,
  call: (id, input) => ({
    role: 'assistant',
    content: [{ type: 'tool_use', id, name: 'read', input }],
  }),
  result: (id, content) => ({
    role: 'user',
    content: [{ type: 'tool_result', tool_use_id: id, content }],
  }),
  connect(server, model) {
    const client = new Anthropic({ baseURL: server.origin, apiKey: 'test', maxRetries: 0 });
    const params = { model, cache_control: { type: 'ephemeral' } };
    return {
      summarize: anthropic.anthropicSummarizer(client, params),
      async ask(messages, preamble) {
        const { content, usage } = await client.messages.create({
          ...params,
          max_tokens: 500,
          ...preamble,
          messages,
        });
        const calls = content.filter(({ type }) => type === 'tool_use');
        return { items: [{ role: 'assistant', content }], calls, usage };
      },
    };
  },
};

export const RESPONSES = {
  entry: responses,
  Compactor: responses.ResponsesCompactor,
  model: 'gpt-6.2',
  olderModel: 'gpt-5',
  preamble: (instructions = SYSTEM) => ({
    instructions,
    tools: [
      { type: 'function', name: 'read', parameters: schema, strict: false },
      responses.recallTool,
    ],
  }),
  promptOf: (prepared) => prepared.input,
  call: (call_id, input) => ({
    type: 'function_call',
    call_id,
    name: 'read',
    arguments: JSON.stringify(input),
  }),
  result: (call_id, output) => ({ type: 'function_call_output', call_id, output }),
  connect(server, model) {
    const client = new OpenAI({ baseURL: server.url, apiKey: 'test', maxRetries: 0 });
    const params = { model, store: false, include: ['reasoning.encrypted_content'] };
    return {
      summarize: responses.responsesSummarizer(client, params),
      async ask(input, preamble) {
        const { output, usage } = await client.responses.create({ ...params, ...preamble, input });
        const calls = output
          .filter(({ type }) => type === 'function_call')
          .map((call) => ({
            id: call.call_id,
            name: call.name,
            input: JSON.parse(call.arguments),
          }));
        return { items: output, calls, usage };
      },
    };
  },
};

/** With `stateless`, each request has a new compactor, and all that it is given has been JSON. */
export function agentOn(
  vendor,
  server,
  { model = vendor.model, stateless = false, ...options } = {},
) {
  const { summarize, ask } = vendor.connect(server, model);
  const make = (state?) =>
    new vendor.Compactor({ model, contextWindow: WINDOW, summarize, state, ...options });
  const viaJson = (value) => JSON.parse(JSON.stringify(value));
  const agent = {
    compactor: make(),
    history: [{ role: 'user', content: TASK }],
    preamble: vendor.preamble(),
    reports: [],

    /** True if the model called a tool. */
    async step(retries = 3) {
      if (stateless)
        [agent.compactor, agent.history] = [make(viaJson(agent.compactor)), viaJson(agent.history)];
      const { compactor, history, preamble } = agent;
      const prompt = vendor.promptOf(await compactor.prepare(history, preamble));
      try {
        const { items, calls, usage } = await ask(prompt, preamble);
        agent.reports.push(compactor.observeUsage(usage));
        history.push(...items);
        for (const { id, name, input } of calls) {
          const output =
            name === 'recall' ? vendor.entry.runRecallTool(history, input) : page(input.n);
          history.push(vendor.result(id, output));
        }
        return calls.length > 0;
      } catch (error) {
        if (retries > 0 && compactor.observeOverflow(error)) return agent.step(retries - 1);
        throw error;
      }
    },

    async run() {
      while (await agent.step());
      return agent;
    },
  };
  return agent;
}
