/**
 * Replays scenarios and recorded runs through a default `DoomLoopDetector`, one detector each.
 * An alarm is the status `likely` or `confirmed`.
 */
import { DoomLoopDetector } from '@longhaul/loopguard';
import { finish, percent, rows, verbose, type RecordedRun, type Score } from './shared.js';

type Step =
  | { user: string }
  | { text: string }
  | {
      tool: string;
      args: unknown;
      step?: number;
      result: string;
      isError?: boolean;
      afterMs?: number;
    };

interface Scenario {
  id: string;
  expect: string;
  /** The number of steps within which a stuck scenario must raise an alarm. */
  by?: number;
  steps: Step[];
}

/** A model-labelled span of a run's tool calls, counted from 0. */
interface Label {
  id: string;
  label: 'stuck' | 'healthy-repeat';
  onset: number;
  end: number;
  borderline?: boolean;
}

/** Both lists go by the place of a result among the run's results. */
interface Run extends RecordedRun {
  error_calls?: number[];
  duration_ms?: (number | null)[];
}

type Status = string | undefined;

const isAlarm = (status: Status) => status === 'likely' || status === 'confirmed';

function replay(steps: Step[]): Status[] {
  const detector = new DoomLoopDetector();
  return steps.map((step) => {
    if ('user' in step) return void detector.recordUserMessage(step.user);
    if ('text' in step) return detector.recordText(step.text).status;
    const { result: output, isError, afterMs: durationMs } = step;
    return detector.record(step, { output, isError, durationMs }).status;
  });
}

/** The status after each tool call. Older sources have no flags or times, as with many real callers. */
function replayRun({
  id: run,
  messages,
  error_calls: errors,
  duration_ms: durations,
}: Run): Status[] {
  const calls = new Map(
    messages.flatMap((m, step) =>
      (m.tool_calls ?? []).map((call) => [call.id, { ...call.function, step }] as const),
    ),
  );
  let answered = 0;
  const steps = messages.flatMap(({ role, content, tool_call_id: id = '', tool_calls }): Step[] => {
    const text = content ?? '';
    if (role === 'user') return [{ user: text }];
    if (role === 'assistant' && !tool_calls) return [{ text }];
    if (role !== 'tool') return [];
    const call = calls.get(id);
    if (!call) throw new Error(`${run} has a result for ${id}, and no such call.`);
    const code = /^<returncode>(-?\d+)/.exec(text)?.[1];
    const index = answered++;
    const isError = errors?.includes(index) || (code === undefined ? undefined : code !== '0');
    const [args, afterMs] = [
      JSON.parse(call.arguments) as unknown,
      durations?.[index] ?? undefined,
    ];
    return [{ tool: call.name, args, step: call.step, result: text, isError, afterMs }];
  });
  return replay(steps).filter((_, index) => 'tool' in (steps[index] ?? {}));
}

/** How many of a group raised an alarm, where all of them should or none. */
class Tally {
  #hits = 0;
  #total = 0;

  constructor(readonly wanted: boolean) {}

  note(hit: boolean, id: string): void {
    this.#total++;
    if (hit) this.#hits++;
    if (hit !== this.wanted) verbose(this.wanted ? 'missed' : 'false alarm', id);
  }

  /** Nothing, if the recordings have no such group. */
  score(name: string, target: string, isMet: (percentage: number) => boolean): Score[] {
    const text = `${name} ${this.#hits}/${this.#total} (${target})`;
    return this.#total === 0 ? [] : [[text, isMet(percent(this.#hits, this.#total))]];
  }
}

const [inTime, scenarioAlarms] = [new Tally(true), new Tally(false)];
for (const { id, expect, by, steps } of rows<Scenario>('loop-scenarios.jsonl')) {
  (expect === 'stuck' ? inTime : scenarioAlarms).note(replay(steps).slice(0, by).some(isAlarm), id);
}

const [caught, healthyAlarms, healthyStops] = [new Tally(true), new Tally(false), new Tally(false)];
const [solvedAlarms, solvedStops] = [new Tally(false), new Tally(false)];
const labels = new Map(rows<Label>('loop-labels.jsonl').map((label) => [label.id, label]));
for (const run of rows<Run>('runs.jsonl.gz')) {
  const label = labels.get(run.id);
  if (label?.borderline || (!label && run.outcome !== 'success')) continue;
  const statuses = replayRun(run);
  if (label) {
    const span = statuses.slice(label.onset, label.end + 1);
    (label.label === 'stuck' ? caught : healthyAlarms).note(span.some(isAlarm), run.id);
    if (label.label !== 'stuck')
      healthyStops.note(span.includes('confirmed'), `${run.id} (confirmed)`);
  }
  if (run.outcome === 'success' && label?.label !== 'stuck') {
    solvedAlarms.note(statuses.some(isAlarm), `${run.id} (solved)`);
    solvedStops.note(statuses.includes('confirmed'), `${run.id} (solved, confirmed)`);
  }
}

finish(
  [
    caught.score('real loops caught', '>=85%', (p) => p >= 85),
    healthyAlarms.score('healthy repeats flagged', '<=5%', (p) => p <= 5),
    healthyStops.score('healthy repeats stopped', 'none', (p) => p === 0),
    solvedAlarms.score('solved runs flagged', '<=2%', (p) => p <= 2),
    solvedStops.score('solved runs stopped', '<=1%', (p) => p <= 1),
    inTime.score('scenarios caught', 'all', (p) => p === 100),
    scenarioAlarms.score('scenarios wrongly flagged', 'none', (p) => p === 0),
  ].flat(),
);
