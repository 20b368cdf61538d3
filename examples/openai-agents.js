/**
 * An agent on the OpenAI Agents SDK, which fits its window and does not go round in circles.
 * The SDK needs Node 22 and `npm install @openai/agents`.
 *
 *   OPENAI_API_KEY=… node examples/openai-agents.js "How is this repository laid out?"
 *
 * OPENAI_BASE_URL, MODEL and CONTEXT_WINDOW choose another server or model.
 */
import { recallTool, ResponsesCompactor, runRecallTool } from '@longhaul/compaction/responses';
import { LoopGuard, PermissionManager } from '@longhaul/loopguard';
import { Agent, OpenAIResponsesModel, Runner, tool } from '@openai/agents';
import OpenAI from 'openai';
import { fileTools, runFileTool } from './tools.js';

const task = process.argv.slice(2).join(' ');
if (!task) {
  console.error('Usage: node examples/openai-agents.js TASK');
  process.exit(2);
}

/**
 * A model for one conversation. Unlike `callModelInputFilter`, it sees the tools, the usage and any
 * refusal, and leaves the run's own history whole.
 */
class CompactingModel extends OpenAIResponsesModel {
  request;
  step = 0;

  constructor(client, model, contextWindow) {
    super(client, model);
    const summarize = (request) => this.#summarize(request);
    this.compactor = new ResponsesCompactor({ model, contextWindow, summarize });
  }

  async getResponse(request) {
    this.request = request;
    this.step++;
    const { systemInstructions: instructions, tools, signal } = request;
    for (let retries = 3; ; retries--) {
      const { input, compaction } = await this.compactor.prepare(request.input, {
        instructions,
        tools,
        signal,
      });
      // Reading a file again is no loop once the model can no longer see it.
      if (compaction) guard.detector.recordCompaction();
      try {
        const response = await super.getResponse({ ...request, input });
        this.compactor.observeUsage(response.usage.inputTokens);
        return response;
      } catch (error) {
        if (retries === 0 || !this.compactor.observeOverflow(error)) throw error;
      }
    }
  }

  /** The items are in the SDK's spelling, so the SDK must send them. */
  async #summarize({ input, instructions: systemInstructions, tools = [], signal }) {
    const modelSettings = { ...this.request.modelSettings, toolChoice: 'none' };
    const request = { ...this.request, input, systemInstructions, tools, modelSettings, signal };
    const { output, providerData } = await super.getResponse(request);
    const parts = output.flatMap((item) => (item.type === 'message' ? item.content : []));
    return {
      text: parts.map((part) => part.text ?? '').join(''),
      truncated: providerData?.status === 'incomplete',
    };
  }
}

const model = new CompactingModel(
  new OpenAI(),
  process.env.MODEL ?? 'gpt-5-mini',
  Number(process.env.CONTEXT_WINDOW ?? 128_000),
);
// With no prompt handler, whatever needs permission is refused: reading .env, or leaving the folder.
const permissions = new PermissionManager({ workspace: process.cwd(), allow: ['recall'] });
const guard = new LoopGuard({ permissions });
let stop;

async function runGuarded(call) {
  const before = await guard.beforeToolExecution(call);
  if (before.decision === 'stop') stop = before.message;
  if (before.decision !== 'proceed') return before.message;

  const result =
    call.tool === 'recall'
      ? { output: runRecallTool(model.request.input, call.args) }
      : await runFileTool(call);
  const after = await guard.afterToolExecution(call, result);
  if (after.decision === 'stop') stop = after.message;
  return [result.output, before.message, after.message].filter(Boolean).join('\n\n');
}

const agent = new Agent({
  name: 'Reader',
  instructions: 'Answer questions about the files in the working folder.',
  model,
  modelSettings: { store: false, providerData: { include: ['reasoning.encrypted_content'] } },
  tools: [...fileTools.map((each) => each.function), recallTool].map(
    ({ name, description, parameters }) =>
      tool({
        name,
        description,
        parameters,
        strict: false,
        execute: (args) => runGuarded({ tool: name, args, step: model.step }),
      }),
  ),
  toolUseBehavior: () => ({ isFinalOutput: stop !== undefined, finalOutput: stop }),
});

const { finalOutput } = await new Runner({ tracingDisabled: true }).run(agent, task, {
  maxTurns: 1000,
});
console.log(finalOutput);
if (stop) process.exitCode = 3;
