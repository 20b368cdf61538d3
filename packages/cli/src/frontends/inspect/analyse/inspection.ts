import { SessionCompactor } from '@longhaul/compaction';
import { knownTraits } from '../../../model/catalogue/lookup.js';
import { isPrompt, type Transcript } from '../transcript.js';
import { pairCalls, type Unpaired } from './calls.js';
import { findLoops, type Loop } from './loops.js';
import { recordedCompaction, replayCompaction, type Savings } from './savings.js';
import { measureTokens, type Tokens } from './tokens.js';

/** What `--json` prints. Fields may be added; to change or remove one, raise `version`. */
export interface Inspection {
  version: 1;
  model: string;
  /** False if the model is only assumed, or has a tokeniser of its own. */
  exact: boolean;
  messages: number;
  steps: number;
  calls: number;
  tokens: Tokens;
  unpaired: Unpaired[];
  loops: Loop[];
  compaction: Savings;
  format: string;
  /** The messages that the user wrote. */
  prompts: number;
}

const DEFAULT_MODEL = 'gpt-4o';
const DEFAULT_WINDOW = 128_000;

export async function inspectTranscript(
  transcript: Transcript,
  given: { model?: string; contextWindow?: number } = {},
): Promise<Inspection> {
  const named = given.model ?? transcript.model;
  const model = named ?? DEFAULT_MODEL;
  const contextWindow =
    given.contextWindow ??
    transcript.contextWindow ??
    knownTraits(model).contextWindow ??
    DEFAULT_WINDOW;
  const { calls, unpaired } = pairCalls(transcript.messages);
  const tokens = measureTokens(transcript, calls, model);
  // With room to spare a compactor estimates. With none, it says if it has the model's tokeniser.
  const { exact } = new SessionCompactor({ model, contextWindow: 1 }).describe([]);
  const isAsItRan = given.model === undefined && given.contextWindow === undefined;
  const compaction =
    (isAsItRan && recordedCompaction(transcript, tokens.byStep, contextWindow)) ||
    (await replayCompaction(transcript, tokens.byStep, { model, contextWindow }));
  return {
    version: 1,
    model,
    exact: exact && named !== undefined,
    messages: transcript.messages.length,
    steps: tokens.byStep.length,
    calls: calls.length,
    tokens,
    unpaired,
    loops: findLoops(transcript, calls),
    compaction,
    format: transcript.format.id,
    prompts: transcript.messages.filter(isPrompt).length,
  };
}
