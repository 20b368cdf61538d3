import type { AfterDecision, BeforeDecision } from '@longhaul/loopguard';
import type { ToolCall } from '../base/messages.js';
import type { Session } from '../session/session.js';
import type { Tool, ToolOutcome } from '../tools/tool.js';
import type { Toolbox } from '../tools/toolbox.js';
import { messageOf } from '../base/errors.js';
import { oneLine } from '../base/printable.js';
import { halted, INTERRUPTED, looped, type Ending } from './ending.js';
import type { Parts } from './parts.js';
import type { Run } from './run.js';
import { recordResult, runTool, type CallRef } from './tool-events.js';

/** Far above any tool's needs, and far below what overflows the stack when a call is logged. */
const MAX_DEPTH = 100;

/** Runs the latest reply's calls, one after another. Each gets a result, whatever happens. */
export async function callTools(run: Run, step: number): Promise<Ending | undefined> {
  const { session } = run.parts;
  for (const call of [...session.state.openCalls]) {
    const ending = halted(session, run.signal) ?? (await callTool(run, call, step));
    if (!ending) continue;
    abandonCalls(session, 'Not run: the run was interrupted before this call.');
    return ending;
  }
  return undefined;
}

/** Answers the calls that are still open, so that the history stays valid. */
export function abandonCalls(session: Session, output: string): void {
  const { step, openCalls } = session.state;
  for (const { id: callId, function: fn } of [...openCalls]) {
    const outcome = { output, summary: 'Interrupted' };
    recordResult(session, { step, callId, tool: fn.name }, outcome, 0, 'interrupted');
  }
}

async function callTool(run: Run, { id, function: fn }: ToolCall, step: number) {
  const { parts, signal, loops } = run;
  const { session, guard } = parts;
  const ref: CallRef = { step, callId: id, tool: fn.name };
  const { args, tool, mistake } = resolve(parts.tools, fn);
  const call = { tool: fn.name, args, step };
  session.enter('executing');
  session.record({ type: 'tool.started', ...ref, args });
  session.count({ toolCalls: 1 });

  // Nobody is asked to permit a call that cannot run; the guard still hears of its failure.
  const before = tool && (await guard.beforeToolExecution(call, { signal }));
  saveAnswers(parts);
  if (before && before.decision !== 'proceed') {
    const outcome = { output: before.message, summary: whySkipped(before) };
    recordResult(session, ref, outcome, 0, signal.aborted ? 'interrupted' : 'skipped');
    loops.report(before.verdict, { step, callId: id });
    return endingOf(before);
  }

  if (tool) await run.files.noteOriginals();
  const halt = halted(session, signal);
  if (halt) return halt;
  const { outcome, durationMs } = tool
    ? await runTool(parts, ref, (context) => tool.run(args, context), signal)
    : { outcome: mistake, durationMs: 0 };
  if (signal.aborted && outcome.isError) {
    return void recordResult(session, ref, outcome, durationMs, 'interrupted');
  }

  const result = { output: outcome.output, isError: outcome.isError ?? false, durationMs };
  const after = await guard.afterToolExecution(call, result, { signal });
  saveAnswers(parts);
  const output = [outcome.output, before?.message, after.message].filter(Boolean).join('\n\n');
  recordResult(session, ref, { ...outcome, output }, durationMs);
  loops.report(after.verdict, { step, callId: id });
  return endingOf(after);
}

/** At once, as a run that is killed never reaches the save at its end. */
function saveAnswers({ session, guard }: Parts): void {
  if (session.state.hasUnsavedAnswer)
    session.record({ type: 'guard.saved', state: guard.toJSON() });
}

type Resolved = { args: unknown } & (
  { tool: Tool; mistake?: undefined } | { tool?: undefined; mistake: ToolOutcome }
);

function resolve(tools: Toolbox, { name, arguments: json }: ToolCall['function']): Resolved {
  const mistake = (output: string) => ({ output, summary: output, isError: true });
  let args: unknown;
  try {
    args = JSON.parse(json.trim() || '{}');
  } catch (error) {
    const advice = `The arguments are not valid JSON (${messageOf(error)}). Send one JSON object.`;
    return { args: json, mistake: mistake(advice) };
  }
  if (isDeeper(args, MAX_DEPTH)) {
    return { args: json, mistake: mistake(`The arguments nest over ${MAX_DEPTH} levels deep.`) };
  }
  const tool = tools.get(name);
  if (tool) return { args, tool };
  const advice = `Unknown tool "${oneLine(name, 80)}". The tools are: ${tools.names.join(', ')}.`;
  return { args, mistake: mistake(advice) };
}

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeper(inner, levels - 1));
}

function whySkipped(decision: Exclude<BeforeDecision, { decision: 'proceed' }>): string {
  if (decision.cause === 'loop') return 'Skipped: it is part of a loop';
  return oneLine(decision.message.replace(/<\/?loop-guard>/g, ''), 320);
}

function endingOf(decision: BeforeDecision | AfterDecision): Ending | undefined {
  if (decision.decision !== 'stop') return undefined;
  return decision.cause === 'loop' ? looped(decision.verdict) : INTERRUPTED;
}
