import { DoomLoopDetector, type LoopVerdict } from '@longhaul/loopguard';
import { parseJson } from '../../../base/json.js';
import { isPrompt, plainText, type Transcript } from '../transcript.js';
import { byResult, type Call } from './calls.js';

export interface Loop extends Pick<LoopVerdict, 'status' | 'kind' | 'message' | 'evidence'> {
  /** The steps of the first and the last alarm. */
  firstStep: number;
  lastStep: number;
}

/** Alarms this close together are one loop. */
const MAX_GAP = 3;
/** The guard's words in place of a result. An agent may put a few of its own before them. */
const REFUSAL =
  /^.{0,100}(This call was not run, because it would continue|<loop-guard>\nThe run was stopped because of) a loop/;

/** Replays the transcript through a default detector. Each loop keeps its strongest verdict. */
export function findLoops({ messages }: Transcript, calls: Call[]): Loop[] {
  const detector = new DoomLoopDetector();
  const answers = byResult(calls);
  const loops: Loop[] = [];
  let step = 0;

  const note = ({ status, kind, message, evidence }: LoopVerdict) => {
    if (status !== 'likely' && status !== 'confirmed') return;
    const last = loops.at(-1);
    const verdict = { status, kind, message, evidence };
    if (!last || step - last.lastStep > MAX_GAP) {
      loops.push({ firstStep: step, lastStep: step, ...verdict });
    } else {
      const weaker = status === 'likely' && last.status === 'confirmed';
      Object.assign(last, { lastStep: step }, weaker ? {} : verdict);
    }
  };

  for (const [index, message] of messages.entries()) {
    const call = answers.get(index);
    if (call) {
      const attempt = { tool: call.tool, args: parseJson(call.args) ?? call.args, step };
      const output = plainText(message);
      const { isError, isSkipped = REFUSAL.test(output), durationMs } = message;
      const result = { output, isError, durationMs };
      const skipped = isSkipped && detector.check(attempt).status !== 'none';
      note(skipped ? detector.recordSkipped(attempt) : detector.record(attempt, result));
    } else if (message.role === 'assistant') {
      step++;
      note(detector.recordText(plainText(message)));
    } else if (isPrompt(message)) {
      detector.recordUserMessage(plainText(message));
    }
  }
  return loops;
}
