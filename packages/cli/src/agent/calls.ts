import type { AfterDecision, BeforeDecision } from '@longhaul/loopguard';
import type { ToolCall } from '../base/messages.js';
import { oneLine } from '../base/printable.js';
import type { Session } from '../session/session.js';
import type { Resolved, Toolbox } from '../tools/toolbox.js';
import type { ToolOutcome } from '../tools/tool.js';
import { CallRecord } from './call-record.js';
import type { Context } from './context.js';
import { halted, INTERRUPTED, looped, type Ending } from './ending.js';
import type { Feature, FinishedCall } from './feature.js';
import type { Guard, GuardedCall } from './guard.js';

const MAX_READS_AT_ONCE = 8;

type Refused = Exclude<BeforeDecision, { decision: 'proceed' }>;
/** Waits for a call's result and records it. */
type Conclusion = () => Promise<Ending | undefined>;

/**
 * Takes each call of a reply through the guard and its tool, to a result in the history. Calls
 * start and conclude in their order, and a read starts without waiting for the reads before it.
 */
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
    const started: Conclusion[] = [];
    let ending: Ending | undefined;
    const concludeAll = async () => {
      for (const conclusion of started.splice(0)) {
        const next = await conclusion();
        ending ??= next;
      }
    };

    for (const { id, function: fn } of calls) {
      // What a path means may depend on the writes before it, so it is resolved in its turn.
      const resolved = this.tools.resolve(fn);
      const onlyReads = resolved.tool?.access === 'read' || resolved.tool?.claimsReadOnly;
      if (!onlyReads || started.length === MAX_READS_AT_ONCE) await concludeAll();
      ending ??= halted(this.session, signal);
      if (ending) break;
      const { conclusion, isRunning } = await this.#start(id, resolved, signal);
      started.push(conclusion);
      if (!onlyReads || !isRunning) await concludeAll();
      if (ending) break;
    }
    await concludeAll();
    if (ending) abandonCalls(this.session, 'Not run: the run was interrupted before this call.');
    return ending;
  }

  /** Resolves once the call has been turned down or is under way. */
  async #start(id: string, { name, args, tool, mistake }: Resolved, signal: AbortSignal) {
    const { session, guard } = this;
    const call: GuardedCall = { id, tool: name, args, step: session.state.step };
    const record = new CallRecord(session, id, name).start(args);
    session.count({ toolCalls: 1 });

    // Nobody is asked to permit a call that cannot run; the guard still hears of its failure.
    const before = tool && (await guard.before(call, signal));
    if (before && before.decision !== 'proceed') {
      return { conclusion: async () => this.#skip(id, record, before, signal), isRunning: false };
    }
    if (tool) for (const feature of this.features) await feature.beforeCall?.(tool, signal);
    const halt = halted(session, signal);
    if (halt) return { conclusion: async () => halt, isRunning: false };

    const running = tool ? record.run((context) => tool.run(args, context), signal) : mistake;
    const conclusion = async () => {
      const outcome = this.#fitImages(await running);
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
    };
    return { conclusion, isRunning: true };
  }

  #skip(id: string, record: CallRecord, before: Refused, signal: AbortSignal) {
    const denied = (before.cause === 'denied' && !signal.aborted) || undefined;
    const outcome = { output: before.message, summary: whySkipped(before), denied };
    record.finish(outcome, signal.aborted ? 'interrupted' : 'skipped');
    this.guard.report(before.verdict, id);
    return endingOf(before);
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

function whySkipped(decision: Refused): string {
  if (decision.cause === 'loop') return 'Skipped: it is part of a loop';
  return oneLine(decision.message.replace(/<\/?loop-guard>/g, ''), 320);
}

function endingOf(decision: BeforeDecision | AfterDecision): Ending | undefined {
  if (decision.decision !== 'stop') return undefined;
  return decision.cause === 'loop' ? looped(decision.verdict) : INTERRUPTED;
}
