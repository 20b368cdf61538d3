import type { AfterDecision, BeforeDecision } from '@longhaul/loopguard';
import type { ToolCall } from '../base/messages.js';
import { oneLine } from '../base/printable.js';
import type { Session } from '../session/session.js';
import type { Toolbox } from '../tools/toolbox.js';
import type { ToolOutcome } from '../tools/tool.js';
import { CallRecord } from './call-record.js';
import type { Context } from './context.js';
import { halted, INTERRUPTED, looped, type Ending } from './ending.js';
import type { Feature, FinishedCall } from './feature.js';
import type { Guard } from './guard.js';

/** Takes each call of a reply through the guard and its tool, to a result in the history. */
export class Calls {
  constructor(
    private readonly session: Session,
    private readonly tools: Toolbox,
    private readonly guard: Guard,
    private readonly features: Feature[],
    private readonly context: Context,
  ) {}

  /**
   * Each call gets a result, whatever happens. They are given as the model wrote them: in the
   * history's copy keys are hidden, which must not change what a tool does.
   */
  async run(calls: ToolCall[], signal: AbortSignal): Promise<Ending | undefined> {
    for (const call of calls) {
      const ending = halted(this.session, signal) ?? (await this.#runOne(call, signal));
      if (!ending) continue;
      abandonCalls(this.session, 'Not run: the run was interrupted before this call.');
      return ending;
    }
    return undefined;
  }

  async #runOne({ id, function: fn }: ToolCall, signal: AbortSignal) {
    const { session, guard } = this;
    const { name, args, tool, mistake } = this.tools.resolve(fn);
    const call = { tool: name, args, step: session.state.step };
    const record = new CallRecord(session, id, call.tool).start(args);
    session.count({ toolCalls: 1 });

    // Nobody is asked to permit a call that cannot run; the guard still hears of its failure.
    const before = tool && (await guard.before(call, signal));
    if (before && before.decision !== 'proceed') {
      const denied = (before.cause === 'denied' && !signal.aborted) || undefined;
      const outcome = { output: before.message, summary: whySkipped(before), denied };
      record.finish(outcome, signal.aborted ? 'interrupted' : 'skipped');
      guard.report(before.verdict, id);
      return endingOf(before);
    }

    if (tool) for (const feature of this.features) await feature.beforeCall?.(tool, signal);
    const halt = halted(session, signal);
    if (halt) return halt;
    const outcome = tool
      ? this.#fitImages(await record.run((context) => tool.run(args, context), signal))
      : mistake;
    if (signal.aborted && outcome.isError) return void record.finish(outcome, 'interrupted');

    const notes = tool ? await this.#notesOn({ tool, args, outcome }, signal) : [];
    const output = [outcome.output, ...notes].join('\n\n');
    const { isError = false, images = [] } = outcome;
    // A screenshot that has changed is news, though the words beside it are the same.
    const seen = [output, ...images.map((image) => `image-${image.id}`)].join('\n');
    const result = { output: seen, isError, durationMs: record.ms };
    const after = await guard.after(call, tool, result, signal);
    const withNotes = [output, before?.message, after.message].filter(Boolean).join('\n\n');
    record.finish({ ...outcome, output: withNotes });
    guard.report(after.verdict, id);
    return endingOf(after);
  }

  async #notesOn(call: FinishedCall, signal: AbortSignal): Promise<string[]> {
    const notes = [];
    for (const feature of this.features) notes.push(await feature.afterCall?.(call, signal));
    return notes.filter((note) => note !== undefined);
  }

  /** An image that the model cannot be shown becomes a note, and is neither stored nor counted. */
  #fitImages(outcome: ToolOutcome): ToolOutcome {
    const { output, summary, images = [] } = outcome;
    const notes = images.map((image) => this.context.model.noteInPlaceOf(image));
    if (!notes.some(Boolean)) return outcome;
    return {
      ...outcome,
      output: [output, ...notes].filter(Boolean).join('\n'),
      summary: `${summary} ${notes.find(Boolean)}`,
      images: images.filter((_, index) => !notes[index]),
    };
  }
}

/** Answers the calls that are still open, so that the history stays valid. */
export function abandonCalls(session: Session, output: string): void {
  for (const { id, function: fn } of [...session.state.openCalls]) {
    new CallRecord(session, id, fn.name).finish({ output, summary: 'Interrupted' }, 'interrupted');
  }
}

function whySkipped(decision: Exclude<BeforeDecision, { decision: 'proceed' }>): string {
  if (decision.cause === 'loop') return 'Skipped: it is part of a loop';
  return oneLine(decision.message.replace(/<\/?loop-guard>/g, ''), 320);
}

function endingOf(decision: BeforeDecision | AfterDecision): Ending | undefined {
  if (decision.decision !== 'stop') return undefined;
  return decision.cause === 'loop' ? looped(decision.verdict) : INTERRUPTED;
}
