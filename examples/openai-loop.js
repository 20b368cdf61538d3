/**
 * A whole agent on the `openai` package, which fits its window and does not go round in circles.
 *
 *   OPENAI_API_KEY=… node examples/openai-loop.js "How is this repository laid out?"
 *
 * OPENAI_BASE_URL, MODEL and CONTEXT_WINDOW choose another server or model.
 */
import { recallTool, runRecallTool, SessionCompactor } from '@longhaul/compaction';
import { openaiSummarizer } from '@longhaul/compaction/openai';
import { LoopGuard, PermissionManager } from '@longhaul/loopguard';
import OpenAI from 'openai';
import { fileTools, parseArguments, runFileTool } from './tools.js';

const task = process.argv.slice(2).join(' ');
if (!task) {
  console.error('Usage: node examples/openai-loop.js TASK');
  process.exit(2);
}

const client = new OpenAI();
const model = process.env.MODEL ?? 'gpt-4.1-mini';
const compactor = new SessionCompactor({
  model,
  contextWindow: Number(process.env.CONTEXT_WINDOW ?? 128_000),
  summarize: openaiSummarizer(client, { model }),
});
// With no prompt handler, whatever needs permission is refused: reading .env, or leaving the folder.
const permissions = new PermissionManager({ workspace: process.cwd(), allow: ['recall'] });
const guard = new LoopGuard({ permissions });

const tools = [...fileTools, recallTool];
// The history only grows. Each prompt is derived from it.
const history = [
  { role: 'system', content: 'Answer questions about the files in the working folder.' },
  { role: 'user', content: task },
];

for (let step = 0; ; step++) {
  const reply = await askModel();
  history.push(reply);
  if (!reply.tool_calls?.length) {
    console.log(reply.content);
    break;
  }
  for (const { id, function: target } of reply.tool_calls) {
    const call = { tool: target.name, args: parseArguments(target.arguments), step };
    const { content, decision } = await runGuarded(call);
    history.push({ role: 'tool', tool_call_id: id, content });
    if (decision === 'stop') {
      console.error(content);
      process.exit(3);
    }
  }
}

async function askModel(retries = 3) {
  const { messages, compaction } = await compactor.prepare(history, { tools });
  if (compaction) {
    console.error(`Compacted ${compaction.tokensBefore} tokens to ${compaction.tokensAfter}.`);
    // Reading a file again is no loop once the model can no longer see it.
    guard.detector.recordCompaction();
  }
  try {
    const { choices, usage } = await client.chat.completions.create({ model, messages, tools });
    compactor.observeUsage(usage?.prompt_tokens);
    return choices[0].message;
  } catch (error) {
    if (retries > 0 && compactor.observeOverflow(error)) return askModel(retries - 1);
    throw error;
  }
}

async function runGuarded(call) {
  const before = await guard.beforeToolExecution(call);
  if (before.decision !== 'proceed') return { content: before.message, decision: before.decision };

  const result =
    call.tool === 'recall'
      ? { output: runRecallTool(history, call.args) }
      : await runFileTool(call);
  const { message, decision } = await guard.afterToolExecution(call, result);
  return {
    content: [result.output, before.message, message].filter(Boolean).join('\n\n'),
    decision,
  };
}
