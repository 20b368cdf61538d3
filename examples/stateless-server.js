/**
 * An agent that takes one step for each request and remembers nothing, as a worker of a queue or a
 * workflow engine would. The job is JSON, with the state of both libraries in it.
 *
 *   OPENAI_API_KEY=… node examples/stateless-server.js
 *   curl localhost:8080 --json '{"task":"How is this repository laid out?"}'
 *
 * Post each answer back, to any worker, for as long as its `status` is "running". The job is
 * trusted: in a real service it stays in your own database. PORT, OPENAI_BASE_URL, MODEL and
 * CONTEXT_WINDOW change the defaults.
 */
import { recallTool, runRecallTool, SessionCompactor } from '@longhaul/compaction';
import { openaiSummarizer } from '@longhaul/compaction/openai';
import { LoopGuard, PermissionManager } from '@longhaul/loopguard';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import OpenAI from 'openai';
import { fileTools, parseArguments, runFileTool } from './tools.js';

const client = new OpenAI();
const model = process.env.MODEL ?? 'gpt-4.1-mini';
const contextWindow = Number(process.env.CONTEXT_WINDOW ?? 128_000);
const summarize = openaiSummarizer(client, { model });
const tools = [...fileTools, recallTool];

/** Restores both libraries from the job, takes one step, and saves them into the next job. */
async function work({ task, history = opening(task), compactorState, guardState }) {
  const compactor = new SessionCompactor({
    model,
    contextWindow,
    summarize,
    state: compactorState,
  });
  const permissions = new PermissionManager({ workspace: process.cwd(), allow: ['recall'] });
  const guard = new LoopGuard({ permissions, state: guardState });
  const status = await step(history, compactor, guard);
  return { status, history, compactorState: compactor.toJSON(), guardState: guard.toJSON() };
}

function opening(task) {
  if (typeof task !== 'string') throw new Error('Post { "task": "…" }, or an earlier answer.');
  return [
    { role: 'system', content: 'Answer questions about the files in the working folder.' },
    { role: 'user', content: task },
  ];
}

async function step(history, compactor, guard) {
  const { messages, compaction } = await compactor.prepare(history, { tools });
  if (compaction) guard.detector.recordCompaction();

  let completion;
  try {
    completion = await client.chat.completions.create({ model, messages, tools });
  } catch (error) {
    // The real window is now in the compactor's state, so the next request will fit.
    if (compactor.observeOverflow(error)) return 'running';
    throw error;
  }
  compactor.observeUsage(completion.usage?.prompt_tokens);
  const reply = completion.choices[0].message;
  const position = history.push(reply);

  for (const { id, function: target } of reply.tool_calls ?? []) {
    const call = { tool: target.name, args: parseArguments(target.arguments), step: position };
    let { decision, message: content } = await guard.beforeToolExecution(call);
    if (decision === 'proceed') {
      const result =
        call.tool === 'recall'
          ? { output: runRecallTool(history, call.args) }
          : await runFileTool(call);
      const after = await guard.afterToolExecution(call, result);
      content = [result.output, content, after.message].filter(Boolean).join('\n\n');
      decision = after.decision;
    }
    history.push({ role: 'tool', tool_call_id: id, content });
    if (decision === 'stop') return 'stopped';
  }
  return reply.tool_calls?.length ? 'running' : 'done';
}

const server = createServer(async (request, response) => {
  response.setHeader('content-type', 'application/json');
  try {
    // A web page can post to localhost too, but not with this type.
    if (!request.headers['content-type']?.startsWith('application/json')) {
      throw new Error('Post the job as application/json.');
    }
    response.end(JSON.stringify(await work(await json(request))));
  } catch (error) {
    response.statusCode = error instanceof OpenAI.APIError ? 502 : 400;
    response.end(JSON.stringify({ error: error.message }));
  }
});
server.listen(Number(process.env.PORT ?? 8080), '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});
